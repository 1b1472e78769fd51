import { existsSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { repository } from "../support/repository.js";

/** In the run's folder, a worktree has the checkout above it. */
function inside(team) {
  const made = repository(team);
  made.project.write("../home/.local/state", "not a folder");
  return made;
}

const retry = async (project, id) =>
  (await project.cli(["retry", id, "--json"])).json.tasks.find((task) => task.id === id);

test("a lost .git file is put back before a retry, and the user's edit survives both attempts", async () => {
  const run = "[ $PANEWARD_ATTEMPT != 1 ] || rm .git; git reset -q --hard && git branch --show-current";
  const { project } = inside({ tasks: { a: { run, worktree: true } } });
  project.write("sub/file", "mine\n");
  const [first] = (await project.run().done).json.tasks;
  expect([first.status, first.worktree, project.read("sub/file")]).toEqual(["failed", null, "mine\n"]);
  expect(await retry(project, "a")).toMatchObject({ worktree: { branch: "paneward/r1/a" } });
  expect(project.read("sub/file")).toBe("mine\n");
});

test("catching up with a source never moves the checkout's branch", async () => {
  const { project, git } = inside({
    tasks: {
      a: { run: "[ $PANEWARD_ATTEMPT = 1 ] || git commit -q --allow-empty -m a", worktree: true },
      b: { run: "[ $PANEWARD_ATTEMPT != 1 ] || { rm .git; false; }", worktree: { from: "a" } },
    },
  });
  await project.run().done;
  await project.cli(["retry", "a", "--force"]);
  await retry(project, "b");
  expect(["main", "paneward/r1/b"].map((name) => git("rev-list", "--count", name))).toEqual(["1", "2"]);
});

test("a worktree that git has forgotten is refused, and its files stay", async () => {
  const { project, git } = inside({ tasks: { a: { run: "touch draft; rm .git; false", worktree: true } } });
  await project.run().done;
  git("worktree", "prune");
  expect((await retry(project, "a")).error.code).toBe("worktree_broken");
  expect(existsSync(`${project.runDir()}/worktrees/a/draft`)).toBe(true);
});

test("a follow-up does not start in a broken worktree", async () => {
  const { project } = inside({
    agents: { fake: { command: "rm .git", resume: "true" } },
    tasks: { a: { agent: "fake", prompt: "p", worktree: true }, b: { followUp: "a", prompt: "q" } },
  });
  expect((await project.run().done).json.tasks[1].error?.code).toBe("worktree_broken");
});

test("a branch that the user has checked out is refused, until they leave it", async () => {
  const run = "git commit -q --allow-empty -m work; [ $PANEWARD_ATTEMPT != 1 ]";
  const { project, git } = repository({ tasks: { a: { run, worktree: true } } });
  git("worktree", "remove", (await project.run().done).json.tasks[0].worktree.path);
  git("switch", "paneward/r1/a");
  expect((await retry(project, "a")).error?.code).toBe("branch_in_use");
  expect(git("rev-list", "--count", "HEAD")).toBe("2");
  git("switch", "main");
  expect(await retry(project, "a")).toMatchObject({ status: "succeeded", worktree: { commits: 2 } });
});

test("a worktree whose folder was deleted is made again", async () => {
  const { project } = repository({ tasks: { a: { run: "[ $PANEWARD_ATTEMPT != 1 ]", worktree: true } } });
  rmSync((await project.run().done).json.tasks[0].worktree.path, { recursive: true });
  expect((await retry(project, "a")).status).toBe("succeeded");
});

const LOCKS = "index.lock HEAD.lock refs/heads/paneward/r1/a.lock";

test("the locks that an earlier attempt's git left are cleared", async () => {
  const leave = `for lock in ${LOCKS}; do touch "$(git rev-parse --git-path $lock)"; done`;
  const run = `[ $PANEWARD_ATTEMPT != 1 ] || ${leave}; git commit -q --allow-empty -m work`;
  const { project } = repository({ tasks: { a: { run, retries: 1, worktree: true } } });
  expect((await project.run().done).json.tasks[0].worktree.commits).toBe(1);
});

test("a lock that was taken after the attempt had ended is somebody else's", async () => {
  const { project } = repository({ tasks: { a: { run: "false", worktree: true } } });
  await project.run().done;
  project.write(".git/worktrees/a/index.lock", "held");
  await retry(project, "a");
  expect(project.read(".git/worktrees/a/index.lock")).toBe("held");
});
