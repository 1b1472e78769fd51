import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { CLI, gate, Project } from "../support/project.js";

/** Runs a script in the project, in which `paneward` is the built CLI. */
function shell(project, script) {
  const args = [
    "-c",
    `node=$0 cli=$1; paneward() { "$node" "$cli" "$@"; }; ${script}`,
    process.execPath,
    CLI,
  ];
  return new Promise((resolve) => {
    execFile("sh", args, { cwd: project.dir, env: project.env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test("`run` gives the run's exit code although its reader has left", async () => {
  const project = new Project({ tasks: { a: `${gate("a")}; false` } });
  await shell(project, "{ paneward run; echo $? > code; } | { read line; exec 0<&-; touch a.open; }");
  expect(project.read("code")).toBe("1\n");
});

test("`logs --follow` stops when its reader has left", async () => {
  const project = new Project({ tasks: { a: "while sleep 0.02; do echo more; done" } });
  await project.run(["--detach"]).done;
  await project.event("worker.started");
  expect(await shell(project, "paneward logs a --follow | head -n 1")).toEqual({
    code: 0,
    stdout: "more\n",
    stderr: "",
  });
  await project.cli(["cancel"]);
});

test.skipIf(!existsSync("/dev/full"))(
  "output that cannot be written is a failure, told in one line",
  async () => {
    expect(await shell(new Project(), "paneward list > /dev/full")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^paneward: .*no space.*\n$/),
    });
  },
);

test("a current folder that has been removed is named as the fault", async () => {
  expect(await shell(new Project(), "mkdir gone; cd gone; rmdir ../gone; paneward status")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("current folder has been removed"),
  });
});

test("a remedy can be pasted when the run is in another state folder", async () => {
  const project = new Project({ tasks: { a: "test $PANEWARD_ATTEMPT = 2" } });
  const { json } = await project.run(["--state-dir", "my state"]).done;
  expect((await shell(project, `cd /; ${json.tasks[0].error.remedy}`)).code).toBe(0);
});

test("a text may start with a dash", async () => {
  const project = new Project({
    tasks: { a: 'paneward note "--- step 1" --json; paneward done "- one\n- two"' },
  });
  expect((await project.run().done).json.tasks[0].result).toBe("- one\n- two");
  expect(project.events("worker.noted")).toMatchObject([{ data: { text: "--- step 1" } }]);
});

test("a replayed `hold` gives the recorded exit code although its reader has left", async () => {
  const hold = "paneward hold --key k -- sh -c 'seq 200000; exit 7'";
  const a = `${hold} > /dev/null; { ${hold}; echo $? > code; } | head -n 1`;
  const project = new Project({ approvals: { mode: "auto" }, tasks: { a } });
  await project.run().done;
  expect(project.read("code")).toBe("7\n");
});

test("a task that detaches a run is told that the run ends with it", async () => {
  const project = new Project({
    tasks: { a: "paneward exec --detach --run-id inner true 2> told; paneward events --follow --run inner" },
  });
  await project.run().done;
  expect(project.read("told")).toContain("keepChildren");
});

test("a retry in a copy of a run says where its tasks work", async () => {
  const project = new Project({ tasks: { a: "false" } });
  await project.run().done;
  const { stderr } = await shell(
    project,
    "paneward retry a; cp -R .paneward copy; paneward retry a --state-dir copy",
  );
  expect(stderr.match(/began as .*,/g)).toEqual([`began as ${project.runDir()},`]);
});
