import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { GIT_IDENTITY } from "../../scripts/pin-release/stored.mjs";
import { runModule } from "../api/support.js";
import { installCopy } from "../support/machine.js";
import { attemptsOf, gate, kill, Project } from "../support/project.js";
import { Tmux } from "../support/tmux.js";

const later = (keys) => ({ ...keys, needs: "first" });

/** After its first task, this team uses every kind of file that a run loads or starts. */
function busyProject(env = {}) {
  const team = {
    notify: "cat >> told",
    approvals: { mode: "auto" },
    jobProviders: { cloud: "./provider.mjs" },
    agents: { echo: { command: "cat" } },
    tasks: {
      first: `${gate("first")}; paneward note still here`,
      tree: later({ run: "paneward hold --key k -- git status", worktree: true }),
      agent: later({ agent: "echo", prompt: "Hello." }),
      paid: later({ job: "cloud", prompt: "Render it." }),
      tools: later({ run: `echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' | paneward mcp`, tty: true }),
    },
  };
  const project = new Project(team, { env: { ...GIT_IDENTITY, ...env } });
  copyFileSync(
    new URL("../../scripts/pin-release/project/provider.mjs", import.meta.url),
    project.path("provider.mjs"),
  );
  for (const args of [["init"], ["commit", "--allow-empty", "-m", "Start"]])
    execFileSync("git", args, { cwd: project.dir, env: project.env, stdio: "pipe" });
  return project;
}

const HARMS = {
  removed: (folder) => rmSync(folder, { recursive: true }),
  upgraded(folder) {
    for (const name of ["paneward.bundle", "runner.bundle", "keeper.bundle", "view"])
      writeFileSync(`${folder}/dist/${name}.cjs`, "throw new Error('Another version.')");
  },
};

test.each(Object.keys(HARMS))(
  "a run ends normally when its install is %s, and its Node and provider go",
  async (harm) => {
    const project = busyProject(new Tmux().env);
    const { folder, cli } = installCopy(project);
    const node = `${project.root}/node`;
    copyFileSync(process.execPath, node);
    const { done } = project.run([], { cli, node });
    await project.event("worker.started");
    HARMS[harm](folder);
    for (const file of [node, project.path("provider.mjs")]) rmSync(file);
    project.open("first");
    const { code, json } = await done;
    expect([code, attemptsOf(json).tree, project.told().at(-1).type]).toEqual([
      0,
      ["tmux:succeeded"],
      "run.finished",
    ]);
  },
);

test("a keeper and a runner that die after the install has gone are replaced", async () => {
  const project = new Project({ tasks: { a: gate("a") } });
  const { folder, cli } = installCopy(project);
  const { done } = project.run([], { cli });
  await project.event("worker.started");
  HARMS.removed(folder);
  await kill((await project.event("keeper.started")).data.pid);
  await project.event("worker.started", { attempt: 2 });
  await kill((await project.event("runner.started")).data.pid);
  project.open("a");
  expect((await done).code).toBe(0);
});

test("a run in a library user's process ends normally when the package is removed", async () => {
  const project = busyProject();
  const { folder } = installCopy(project);
  const source = `import { startRun } from "${folder}/dist/index.js";
    console.log((await (await startRun({ runId: "r1" })).wait()).status);`;
  const { done } = runModule(project, "main.mjs", source);
  await project.event("worker.started");
  HARMS.removed(folder);
  project.open("first");
  expect(await done).toEqual({ code: 0, stdout: "succeeded\n", stderr: "" });
});
