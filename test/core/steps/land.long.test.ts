import { describe, expect, test } from "vitest";
import { gateIn, landingRepository } from "../../support/landing.js";
import { alive, kill } from "../../support/project.js";

/** An agent that keeps each prompt, and does what the file for its task and attempt says. */
const turn = (how) =>
  `(echo ${how}; cat) > "$HOME/prompt-$PANEWARD_TASK_ID-$PANEWARD_ATTEMPT"; eval "$(printenv "TURN$PANEWARD_ATTEMPT")"; echo done`;
const agents = { scribe: { command: turn("fresh"), resume: turn("resumed") } };
const scribe = (...turns) => ({
  agent: "scribe",
  prompt: "Polish the brass. Then rest.",
  env: Object.fromEntries(turns.map((script, index) => [`TURN${index + 1}`, script])),
});
const landing = (tasks, defaults = {}) => landingRepository(tasks, { merge: true, ...defaults }, { agents });

/** Runs the team, and commits `files` on the branch while the task `a` waits at its gate. */
async function overtaken({ project, commit }, files) {
  const { done } = project.run();
  await project.event("worker.started", { taskId: "a" });
  commit(files);
  project.open("a");
  return (await done).json;
}

describe("a task with merge", () => {
  test("lands before its dependants start, and shows that", async () => {
    const check = `case $PWD in *a.landing) echo combined; echo > "$HOME/in"; ${gateIn("check")};; esac`;
    const { project, git, expectTidy } = landing(
      { a: scribe("echo a > a"), b: { run: "cp a b", needs: "a" } },
      { check },
    );
    const { done } = project.run();
    await project.written("../home/in");
    expect(await project.task("a")).toMatchObject({ status: "running", step: "land", landed: null });
    project.open("check");
    const { code, stderr } = await done;
    expect([code, git("log", "--format=%s"), project.read("b")]).toEqual([
      0,
      "Work of task b\nPolish the brass\nfirst",
      "a\n",
    ]);
    expect(stderr).not.toContain("without that work");
    expect((await project.cli(["logs", "a"])).stdout).toMatch(
      /the landing of attempt 1]\n.*\ncombined\n\[paneward: landed on main as/,
    );
    expectTidy();
  });

  test("starts from the branch that it names, and squashes into it", async () => {
    const { project, git, commit } = landing(
      { a: "echo a > a" },
      { merge: { into: "release", squash: true } },
    );
    git("branch", "release");
    commit({ unreleased: "x\n" });
    await project.run().done;
    expect([git("ls-tree", "--name-only", "release"), project.read("a")]).toEqual(["a\nsub\nteam.yaml", ""]);
  });

  test("has its agent resolve a conflict in the same conversation, and takes no markers for that", async () => {
    const repository = landing({
      a: scribe(`${gateIn("a")}; echo theirs > sub/file`, "git commit -qam done", "echo both > sub/file"),
    });
    const { project, git } = repository;
    const { tasks } = await overtaken(repository, { "sub/file": "mine\n" });
    expect(tasks[0]).toMatchObject({ status: "succeeded", merge: { round: 2, rounds: 3 } });
    expect(project.read("../home/prompt-a-2")).toMatch(/^resumed\n.*conflicts with main in: sub\/file/s);
    expect(project.read("../home/prompt-a-3")).toContain("not resolved, in: sub/file");
    expect([project.read("sub/file"), git("log", "--format=%s", "-1", "main^")]).toEqual(["both\n", "mine"]);
  });

  test("has its agent mend a check that fails only together with the branch, in a worktree that is set up for that", async () => {
    const repository = landing(
      { a: scribe(`${gateIn("a")}; echo one > uses`, "cp .git-installed uses") },
      { worktree: { setup: "cp sub/file .git-installed" }, check: "diff uses sub/file" },
    );
    repository.commit({ ".gitignore": ".git-installed\n" });
    const { tasks } = await overtaken(repository, { "sub/file": "renamed\n" });
    expect([tasks[0].check.round, repository.project.read("uses")]).toEqual([1, "renamed\n"]);
    expect(repository.project.read("../home/prompt-a-2")).toMatch(/exited with code 1.*> renamed/s);
  });

  test.each([
    ["an agent that has had its rounds", scribe(`${gateIn("a")}; echo theirs > sub/file`), 2],
    ["a command", { run: `${gateIn("a")}; echo theirs > sub/file` }, 1],
  ])("fails on a conflict if it is %s", async (_, a, attempts) => {
    const repository = landing({ a }, { check: { run: "true", rounds: 1 } });
    const [task] = (await overtaken(repository, { "sub/file": "mine\n" })).tasks;
    expect([task.status, task.error.code, task.attempts.length]).toEqual([
      "failed",
      "merge_conflict",
      attempts,
    ]);
    // The landing has committed the command's work. The agent has left its conflict unresolved.
    expect(task.worktree.uncommitted).toBe(a.agent ? 1 : 0);
    expect(repository.project.read("sub/file")).toBe("mine\n");
    repository.expectTidy();
  });

  test("shows the output of a check that fails on the combination, and the remedy once", async () => {
    const check = "test ! -e mine || { echo they clash; exit 1; }";
    const repository = landing({ a: { run: `${gateIn("a")}; echo a > a`, check } });
    const [{ error }] = (await overtaken(repository, { mine: "mine\n" })).tasks;
    const { stdout } = await repository.project.cli(["status"]);
    expect(stdout).toContain("│ they clash");
    expect(stdout.split(error.remedy)).toHaveLength(2);
  });

  test("needs attention if the user's changes are in the way, and has succeeded once it is merged", async () => {
    const { project, git, merge } = landing({
      a: "echo theirs > sub/file",
      b: { run: "echo b > b", needs: "a" },
    });
    project.write("sub/file", "mine\n");
    const { code, json } = await project.run().done;
    expect([code, json.tasks[0].error.code, project.read("sub/file")]).toEqual([
      2,
      "changes_in_the_way",
      "mine\n",
    ]);
    git("checkout", ".");
    expect((await merge("a")).stderr).toContain("paneward resume");
    expect([(await project.cli(["resume"])).code, project.read("b")]).toEqual([0, "b\n"]);
  });

  test("does not land if it has become stale", async () => {
    const { project } = landing({
      a: { run: "true", merge: false },
      b: { run: `echo b > b; ${gateIn("b")}`, worktree: { from: "a" } },
    });
    const { done } = project.run();
    await project.event("worker.started", { taskId: "b" });
    await project.cli(["retry", "a", "--force", "--detach"]);
    project.open("b");
    expect([(await done).json.tasks[1].error.code, project.read("b")]).toEqual(["task_stale", ""]);
  });

  test("lands nothing if it is cancelled during the combination's check", async () => {
    const check = `case $PWD in *.landing) echo $$ > "$HOME/pid"; exec sleep 600;; esac`;
    const { project, expectTidy } = landing({ a: { run: "echo a > a", check } });
    const { done } = project.run();
    const pid = Number(await project.written("../home/pid"));
    await project.cli(["cancel"]);
    expect([(await done).json.tasks[0].status, alive(pid), project.read("a")]).toEqual([
      "cancelled",
      false,
      "",
    ]);
    expectTidy();
  });
});

/** Shell for a hook or a filter that stops there the first time, and names its git and itself. */
const stopOnce = `if mkdir "$HOME/once" 2>/dev/null; then echo $PPID $$ > "$HOME/stopped"; exec sleep 600; fi`;
const inTransaction =
  (phase) =>
  ({ hook }) =>
    hook("reference-transaction", `[ $1 = ${phase} ] && grep -q ' refs/heads/main$' || exit 0\n${stopOnce}`);

/** Each stops a landing at one point. It says whether the branch has moved by then. */
const POINTS = [
  ["it commits the work", ({ hook }) => hook("pre-commit", stopOnce), false],
  ["git has locked the branch", inTransaction("prepared"), false],
  ["the branch has moved", inTransaction("committed"), true],
  [
    "half of the checkout has followed",
    ({ project, git }) => {
      project.write(".git/info/attributes", "m filter=slow\n");
      git("config", "filter.slow.smudge", `if [ "$PWD" = ${project.dir} ]; then ${stopOnce}; fi; cat`);
    },
    true,
  ],
  ["all is done", ({ hook }) => hook("post-merge", `[ -d .git ] || exit 0\n${stopOnce}`), true],
];
const WORK = "for f in a m z; do echo $f >> $f; done; git rm -q sub/file";

async function killStopped(project, lander) {
  const pids = (await project.written("../home/stopped")).split(" ").map(Number);
  for (const pid of new Set([await lander(), ...pids])) if (alive(pid)) await kill(pid).catch(() => {});
}

function expectLandedOnce({ project, git, expectTidy }) {
  expect([
    git("rev-list", "--count", "main"),
    ...["a", "m", "z", "sub/file"].map((name) => project.read(name)),
  ]).toEqual(["2", "a\n", "m\n", "z\n", ""]);
  expect(project.events("task.landed").map(({ data }) => data.commit)).toEqual([git("rev-parse", "main")]);
  expectTidy();
}

describe.each(POINTS)("killed when %s", (_, stop, hasMoved) => {
  test("a task's landing is made good", async () => {
    const repository = landing({ a: WORK }, { merge: { squash: true } });
    const { project } = repository;
    stop(repository);
    const { done } = project.run();
    await killStopped(project, async () => (await project.event("step.spawned", { step: "land" })).data.pid);
    expect((await done).code).toBe(0);
    expectLandedOnce(repository);
  });

  test("the command lands the work once, when it is given again", async () => {
    const repository = landing({ a: WORK }, { merge: false });
    const { project, merge } = repository;
    await project.run().done;
    stop(repository);
    const { child } = project.start(["merge", "a", "--squash"]);
    await killStopped(project, () => child.pid);
    expect((await merge("a", "--squash")).json.failed).toEqual([]);
    expectLandedOnce(repository);
  });

  test("by a cancel, the task's status is true to the branch", async () => {
    const repository = landing({ a: WORK });
    const { project, git, expectTidy } = repository;
    stop(repository);
    const { done } = project.run();
    await project.written("../home/stopped");
    await project.cli(["cancel"]);
    expect((await done).json.tasks[0].status).toBe(hasMoved ? "succeeded" : "cancelled");
    if (hasMoved) return expectLandedOnce(repository);
    expect(git("rev-list", "--count", "main")).toBe("1");
    expectTidy();
  });
});

test("another task finishes a killed landing first, and spares a file that the user has edited since", async () => {
  const repository = landing({ a: WORK, b: "echo b > b" }, { merge: false });
  const { project, git, merge, expectTidy } = repository;
  await project.run().done;
  inTransaction("committed")(repository);
  const { child } = project.start(["merge", "a"]);
  await killStopped(project, () => child.pid);
  expect(() => git("commit", "-am", "This would undo the work")).toThrow("index.lock");
  project.write("z", "mine\n");
  project.write("m", "");
  expect((await merge("b")).code).toBe(0);
  expect(["a", "b", "m", "z"].map((name) => project.read(name))).toEqual(["a\n", "b\n", "m\n", "mine\n"]);
  expect((await project.task("a")).landed).toMatchObject({ into: "main" });
  expectTidy("M z");
});
