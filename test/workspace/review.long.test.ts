import { existsSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { openRun } from "../../src/index.js";
import { gate } from "../support/project.js";
import { repository } from "../support/repository.js";

const WORK = "echo two >> sub/file; git commit -qam two; echo staged > 'a b'; git add .; echo loose > loose";
const inWorktrees = (tasks) => repository({ defaults: { worktree: true }, tasks });
const untilOpen = (name) => `(cd "$PANEWARD_CHECKOUT"; ${gate(name)})`;
const refusalOf = async (project, ...args) => (await project.cli([...args, "--json"])).json.error?.code;

test("diff shows commits, staged and loose files of a live task, and changes nothing", async () => {
  const { project, git } = inWorktrees({ a: `${WORK}; paneward note written; ${untilOpen("a")}` });
  const run = project.run();
  await project.event("worker.noted");
  const stateOf = () => [readFileSync(project.path(".git/worktrees/a/index")), git("for-each-ref")];
  const before = stateOf();
  expect((await project.cli(["diff", "a"])).stdout).toMatch(/\+staged.*\+loose.*\+two/s);
  expect((await project.cli(["diff", "a", "--stat"])).stdout).toMatch(
    /3 files changed, 3 insertions\(\+\)\n$/,
  );
  const { json } = await project.cli(["diff", "a", "--json"]);
  expect(json.files.map(({ path }) => path)).toEqual(["a b", "loose", "sub/file"]);
  expect(stateOf()).toEqual(before);
  project.write("../patch", json.patch);
  git("apply", "../patch");
  expect(project.read("loose")).toBe("loose\n");
  expect(await refusalOf(project, "drop", "a", "--force")).toBe("task_live");
  project.open("a");
  await run.done;
});

test("diff falls back on the branch of a worktree that is gone, and explains a task with none", async () => {
  const { project } = inWorktrees({ a: WORK, here: { run: "true", worktree: false } });
  rmSync((await project.run().done).json.tasks[0].worktree.path, { recursive: true });
  const run = openRun({ cwd: project.dir, env: project.env });
  expect(await run.diff("a", { stat: true })).toMatchObject({ files: [{ path: "sub/file" }], patch: null });
  await expect(run.diff("here")).rejects.toMatchObject({ code: "no_worktree" });
});

test("drop keeps unlanded work unless forced, and then names a commit that has it all", async () => {
  const { project, git } = inWorktrees({
    idle: "true",
    a: WORK,
    b: { run: "true", worktree: { from: "a" } },
  });
  const paths = (await project.run().done).json.tasks.map(({ worktree }) => worktree.path);
  expect(await refusalOf(project, "drop", "idle", "a")).toBe("unlanded_work");
  expect(paths.filter(existsSync)).toEqual(paths);
  expect((await project.cli(["drop", "idle", "--json"])).json.dropped).toMatchObject([{ discarded: null }]);
  const { dropped } = (await project.cli(["drop", "a", "b", "--force", "--json"])).json;
  expect(git("show", `${dropped[0].discarded}:loose`)).toBe("loose");
  expect([paths.filter(existsSync), git("branch", "--list", "paneward/*")]).toEqual([[], ""]);
  expect(git("worktree", "list").split("\n")).toHaveLength(1);
  expect(await project.task("a")).toMatchObject({ status: "succeeded", worktree: null });

  const { json } = await project.cli(["retry", "b", "--force", "--json"]);
  expect(json.tasks[2].error.code).toBe("worktree_gone");
  expect((await project.cli(["retry", "a", "--force", "--dependants"])).code).toBe(0);
});

test("drop spares what a waiting task starts from, and a branch that the user has checked out", async () => {
  const { project, git } = inWorktrees({
    a: "true",
    slow: untilOpen("slow"),
    b: { run: "true", needs: "slow", worktree: { from: "a" } },
  });
  const run = project.run();
  await project.event("task.succeeded", { taskId: "a" });
  expect(await refusalOf(project, "drop", "a", "--force")).toBe("task_live");
  project.open("slow");
  await run.done;
  git("switch", "--ignore-other-worktrees", "paneward/r1/a");
  expect(await refusalOf(project, "drop", "a", "--force")).toBe("worktree_kept");
});

test("a worktree that has lost its .git file goes only by force", async () => {
  const { project, git } = inWorktrees({ a: "rm .git" });
  await project.run().done;
  expect(await refusalOf(project, "drop", "a")).toBe("unlanded_work");
  expect((await project.cli(["drop", "a", "--force"])).code).toBe(0);
  expect(git("worktree", "list").split("\n")).toHaveLength(1);
});

test("tasks that used the stash at once are warned, and those before, beside or after are not", async () => {
  const stash = "echo $PANEWARD_TASK_ID > sub/file; git stash -q";
  const tell = (name) => `touch "$PANEWARD_CHECKOUT/${name}.open"`;
  const { project } = inWorktrees({
    a: `${stash}; ${tell("a")}; ${untilOpen("b")}; git stash pop -q; ${tell("popped")}`,
    b: `${untilOpen("a")}; ${stash}; ${tell("b")}; ${untilOpen("popped")}; git stash pop -q`,
    beside: `git reset -q --hard; ${untilOpen("popped")}`,
    later: { run: `${stash}; git stash pop -q`, needs: ["a", "b"] },
  });
  const { tasks } = (await project.run().done).json;
  expect(tasks.map(({ worktree }) => worktree.warnings)).toEqual([
    [expect.stringContaining("stash at the same time as b.")],
    [expect.stringContaining("stash at the same time as a.")],
    undefined,
    undefined,
  ]);
});

test("only an agent with a worktree is told about the stash", async () => {
  const { project } = repository({
    agents: { echo: { command: "cat" } },
    defaults: { agent: "echo" },
    tasks: { a: { prompt: "Go.", worktree: true }, b: { prompt: "Go." } },
  });
  const { tasks } = (await project.run().done).json;
  expect(tasks.map(({ result }) => result)).toEqual([expect.stringMatching(/^Go\..*git stash/s), "Go."]);
});

test("the summary counts what the check has changed", async () => {
  const { project } = inWorktrees({ a: { run: "true", check: "echo tidy >> sub/file" } });
  expect((await project.run().done).json.tasks[0].worktree).toMatchObject({ insertions: 1, uncommitted: 1 });
});

test("the summary counts the lines of new files, but not of binary ones", async () => {
  const { project } = inWorktrees({
    a: "printf 'a\\nb' > 'é x'; echo c > sub/new; printf '\\000\\n' > binary",
  });
  expect((await project.run().done).json.tasks[0].worktree).toMatchObject({ filesChanged: 3, insertions: 3 });
});
