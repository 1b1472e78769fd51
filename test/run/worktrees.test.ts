import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { Project } from "../support/project.js";

function repository(team) {
  const project = new Project(team);
  project.write(
    "../home/.gitconfig",
    "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
  );
  const git = (...args) =>
    execFileSync("git", args, { cwd: project.dir, env: project.env, encoding: "utf8" }).trim();
  project.write("sub/file", "one\n");
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "first");
  return { project, git };
}

test("each task works on a branch of its own, a dependant starts from one, and a dirty checkout is left alone", async () => {
  const { project, git } = repository({
    tasks: {
      a: { run: "echo a >> file; git commit -qam a", cwd: "sub", worktree: true },
      "b; é": { run: "cat sub/file > copy", worktree: { from: "a" } },
      c: { run: "cmp sub/file /dev/stdin <<E\none\nE", worktree: true },
    },
  });
  project.write("sub/file", "mine\n");
  const { code, stdout } = await project.cli(["run", "--run-id", "r1"]);
  expect(code).toBe(0);
  expect(stdout).toContain("branch paneward/r1/a: 1 commit, 1 file (+1 -0)");
  expect(stdout).toMatch(/branch paneward\/r1\/b-\w+: 0 commits, 1 file .*1 file uncommitted/);
  expect(stdout).toContain("branch paneward/r1/c: no changes");
  const { path } = (await project.task("b; é")).worktree;
  expect(project.read(`${path.slice(project.dir.length)}/copy`)).toBe("one\na\n");
  expect([git("status", "--porcelain"), git("branch", "--show-current"), project.read("sub/file")]).toEqual([
    "M sub/file",
    "main",
    "mine\n",
  ]);
});

test("a worktree is kept across attempts, with its uncommitted work", async () => {
  const { project } = repository({
    tasks: { a: { run: "[ -e draft ] || { touch draft; false; }", retries: 1, worktree: true } },
  });
  const { json } = await project.run().done;
  expect([json.status, existsSync(`${json.tasks[0].worktree.path}/draft`)]).toEqual(["succeeded", true]);
});

test("a branch that is there already is not moved", async () => {
  const { project, git } = repository({
    tasks: { a: { run: "git commit -q --allow-empty -m new", worktree: true } },
  });
  git("branch", "paneward/r1/a");
  const { json } = await project.run().done;
  expect(json.tasks[0].worktree.branch).toMatch(/^paneward\/r1\/a-/);
  expect(git("rev-parse", "paneward/r1/a")).toBe(git("rev-parse", "main"));
});

test("outside a repository the task fails, and says what it needs", async () => {
  const project = new Project({ tasks: { a: { run: "true", worktree: true } } });
  const { json } = await project.run([], { env: { GIT_CEILING_DIRECTORIES: project.root } }).done;
  expect(json.tasks[0].error).toMatchObject({
    code: "worktree_failed",
    remedy: expect.stringContaining("repository"),
  });
});
