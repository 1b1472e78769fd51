import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { GIT_IDENTITY } from "../../scripts/pin-release/stored.mjs";
import { smallDisk } from "../support/machine.js";
import { alive, attemptsOf, kill, Project } from "../support/project.js";

function inRepository(task) {
  const project = new Project(
    { tasks: { a: { run: "git branch --show-current", worktree: true, ...task } } },
    { env: GIT_IDENTITY },
  );
  for (const args of [["init"], ["commit", "--allow-empty", "-m", "Start"]])
    execFileSync("git", args, { cwd: project.dir, env: project.env, stdio: "pipe" });
  return project;
}

/** The repository's `post-checkout` hook leaves a daemon and waits, until the file `quick` is there. */
async function inSlowHook(task = {}) {
  const project = inRepository(task);
  const hook = `#!/bin/sh
    cd '${project.dir}'; echo "the hook speaks"; echo ran >> hooks; [ -e quick ] && exit
    (setsid sleep 600 >/dev/null 2>&1 & echo $! $$ > pids); exec sleep 600`;
  project.write(".git/hooks/post-checkout", hook, { mode: 0o755 });
  const { done } = project.run();
  const pids = (await project.written("pids")).split(" ").map(Number);
  return { project, pids, done };
}

describe("making a worktree is a step of its own:", () => {
  test("cancel ends its hook, and a retry makes the worktree", async () => {
    const { project, pids, done } = await inSlowHook();
    await project.cli(["cancel"]);
    expect([(await done).code, pids.filter(alive)]).toEqual([130, []]);
    expect(project.read(".paneward/runs/r1/tasks/a/1.prepare.log")).toContain("the hook speaks");
    project.write("quick", "");
    expect((await project.cli(["retry", "a"])).code).toBe(0);
  });

  test("a full disk stops the run and not the task, and `resume` makes the worktree", async ({ skip }) => {
    const project = inRepository({ rerun: false });
    const disk = smallDisk(project, "1m") ?? skip("mounting a small disk needs root");
    const hook = `#!/bin/sh
      cd '${project.dir}'; [ -e filled ] || cat /dev/zero > '${disk.ballast}'; touch filled`;
    project.write(".git/hooks/post-checkout", hook, { mode: 0o755 });
    expect((await project.run().done).json.error?.code).toBe("disk_full");
    rmSync(disk.ballast);
    expect(attemptsOf((await project.cli(["resume", "--json"])).json)).toEqual({ a: ["headless:succeeded"] });
  });

  test("a git that is killed while it holds the new branch's lock does not fail the next start", async () => {
    const project = inRepository({});
    const hook = `#!/bin/sh
      grep -q refs/heads/paneward && [ $1 = prepared ] && cd '${project.dir}' && [ ! -e git ] || exit 0
      echo $PPID > git; exec sleep 600`;
    project.write(".git/hooks/reference-transaction", hook, { mode: 0o755 });
    const { done } = project.run();
    const git = Number(await project.written("git"));
    const [keeper, step] = [await project.event("keeper.started"), await project.event("step.spawned")];
    // Stopped, so that it sees none of the others die, as in a power cut.
    process.kill(keeper.data.pid, "SIGSTOP");
    for (const pid of [step.data.pid, git, keeper.data.pid]) process.kill(pid, "SIGKILL");
    expect(attemptsOf((await done).json)).toEqual({ a: ["headless:succeeded"] });
  });

  test("the task's timeout covers it", async () => {
    const { pids, done } = await inSlowHook({ timeout: "4s" });
    const { error } = (await done).json.tasks[0];
    expect([error, pids.filter(alive)]).toMatchObject([
      { code: "timed_out", message: expect.stringContaining("worktree") },
      [],
    ]);
  });

  test("it outlives the runner, and is not started again", async () => {
    const { project, pids, done } = await inSlowHook();
    await kill((await project.event("runner.started")).data.pid);
    await project.event("runner.started", {}, { nth: 2 });
    await project.cli(["mode", "manual"]);
    expect([pids.filter(alive), project.read("hooks")]).toEqual([pids, "ran\n"]);
    await project.cli(["cancel"]);
    await done;
    expect(pids.filter(alive)).toEqual([]);
  });

  test("after its keeper's death it is ended and run again, which costs the task no attempt", async () => {
    const { project, pids, done } = await inSlowHook({ rerun: false });
    project.write("quick", "");
    await kill((await project.event("keeper.started")).data.pid);
    expect([attemptsOf((await done).json), pids.filter(alive)]).toEqual([{ a: ["headless:succeeded"] }, []]);
    expect((await project.cli(["logs", "a"])).stdout).toBe("paneward/r1/a\n");
  });
});
