import { execFileSync } from "node:child_process";
import { rmSync, statfsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { asOrdinaryUser, smallDisk } from "../support/machine.js";
import { alive, gate, kill, Project } from "../support/project.js";
import { until } from "../support/until.js";

const NO_DISK = "mounting a small disk needs root";
const NINE_MB = 9_000_000;
const flood = `echo $$ > up; head -c ${NINE_MB} /dev/zero`;
const under = (limit) => ["bash", "-c", `ulimit ${limit} && exec "$@"`, "bash"];

describe("on a full disk", () => {
  test.for(["runner", "keeper alone", "nothing"])(
    "cancel ends the workers, with %s alive",
    async (live, { skip }) => {
      const project = new Project({ tasks: { a: `echo $$ > up; ${gate("a")}` } });
      const disk = smallDisk(project, "1m") ?? skip(NO_DISK);
      await project.run(["--detach"]).done;
      const worker = Number(await project.written("up"));
      await project.event("worker.started");
      const { runnerPid, keeperPid } = await project.status();
      for (const pid of { runner: [], "keeper alone": [runnerPid], nothing: [runnerPid, keeperPid] }[live])
        await kill(pid);
      disk.fill();
      const { code, json } = await project.cli(["cancel", "--json"]);
      expect([code, json.status, alive(worker)]).toEqual([0, "cancelled", false]);
    },
  );

  test("cancel ends them even when the journal has no room left, and that is recorded later", async ({
    skip,
  }) => {
    const project = new Project({ tasks: { a: `echo $$ > up; ${gate("a")}` } });
    const disk = smallDisk(project, "1m") ?? skip(NO_DISK);
    await project.run(["--detach"]).done;
    const worker = Number(await project.written("up"));
    await project.event("worker.started");
    disk.fill();
    expect(() =>
      project.write(".paneward/runs/r1/events.jsonl", "\n".repeat(200_000), { flag: "a" }),
    ).toThrow("ENOSPC");
    const { code, stderr } = await project.cli(["cancel"]);
    expect([code, stderr, alive(worker)]).toEqual([0, expect.stringContaining("The disk is full"), false]);
    rmSync(disk.ballast);
    await project.event("worker.ended");
    expect((await project.cli(["resume", "--json"])).json).toMatchObject({
      status: "cancelled",
      tasks: [{ attempts: [{}] }],
    });
  });

  test("gc frees space", async ({ skip }) => {
    const project = new Project({ tasks: { a: "head -c 300000 /dev/zero" } });
    const disk = smallDisk(project, "1m") ?? skip(NO_DISK);
    await project.run().done;
    disk.fill();
    expect((await project.cli(["gc", "--keep", "0", "--json"])).json.removed).toMatchObject([
      { kind: "run" },
    ]);
    expect(statfsSync(disk.path).bfree).toBeGreaterThan(0);
  });
});

describe("a worker whose own output fills the disk", () => {
  async function flooded(skip) {
    const project = new Project({ notify: "cat >> told", tasks: { a: flood } });
    const disk = smallDisk(project, "4m") ?? skip(NO_DISK);
    const { code, json } = await project.run().done;
    expect([code, json.error.code]).toEqual([1, "disk_full"]);
    return { project, disk };
  }

  test("stops the run with an error and a notice, and loses nothing once there is room", async ({ skip }) => {
    const { project, disk } = await flooded(skip);
    expect(project.told()).toMatchObject([
      { type: "run.interrupted", message: expect.stringContaining("The disk is full") },
    ]);
    expect(await project.task("a")).toMatchObject({
      status: "waiting",
      waiting: { on: "disk", needsPerson: true },
    });
    expect((await project.cli(["resume", "--json"])).json.error.code).toBe("disk_full");
    execFileSync("mount", ["-o", "remount,size=20m", disk.path]);
    expect((await project.cli(["resume"])).code).toBe(0);
    expect((await project.cli(["logs", "a"])).stdout).toHaveLength(NINE_MB);
  });

  test("can be cancelled", async ({ skip }) => {
    const { project } = await flooded(skip);
    const { json } = await project.cli(["cancel", "--json"]);
    expect([json.status, alive(Number(project.read("up")))]).toEqual(["cancelled", false]);
    expect(json.tasks[0].attempts[0].warning).toMatch(/of its output could not be stored/);
  });
});

test("a worker whose log meets ulimit -f needs attention, and the limit is named", async () => {
  const project = new Project({ notify: "cat >> told", tasks: { a: flood } });
  const { code, json } = await project.run([], { prefix: under("-f 4000") }).done;
  const naming = { message: expect.stringContaining("ulimit -f") };
  expect([code, json.tasks[0].error, project.told()[0]]).toMatchObject([2, naming, naming]);
});

test("tasks beyond ulimit -u fail with an error that names it, and the keeper lives", async ({ skip }) => {
  if (process.getuid() !== 0)
    skip("the limit counts all of a user's processes, so this needs a user of its own");
  const entries = Array.from({ length: 50 }, (_, index) => [
    `t${index}`,
    { run: ["cat", "fifo"], tty: true },
  ]);
  const project = new Project({ concurrency: 50, tasks: Object.fromEntries(entries) });
  execFileSync("mkfifo", [project.path("fifo")]);
  const { done } = project.run([], {
    ...asOrdinaryUser(project, 40_000 + (process.pid % 20_000)),
    prefix: under("-u 60"),
  });
  await until(
    "every task has been tried",
    () => project.events("worker.started").length + project.events("task.failed").length === 50,
  );
  for (const { data } of project.events("worker.started")) await kill(data.pid);
  const errors = (await done).json.tasks
    .filter(({ attempts }) => attempts[0].pid === null)
    .map(({ error }) => error.message);
  expect(new Set(errors)).toEqual(new Set([expect.stringContaining("ulimit -u")]));
  expect(project.events("keeper.started")).toHaveLength(1);
});
