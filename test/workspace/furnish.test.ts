import { expect, test } from "vitest";
import { repository } from "../support/repository.js";

const task = (run, worktree = true) => ({ tasks: { a: { run, worktree } } });
const script = (project, path, text) => project.write(path, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
const outcome = async (project) => (await project.run().done).json.tasks[0];

test.each(["paneward", "paneward/r1"])("a branch named %s is not in the way", async (name) => {
  const { project, git } = repository(task("true"));
  git("branch", name);
  expect((await outcome(project)).worktree?.branch).toBe("paneward-tasks/r1/a");
});

test("a post-checkout hook that fails is a warning", async () => {
  const { project } = repository(task("test -e sub/file"));
  script(project, ".git/hooks/post-checkout", 'case "$1 $3" in 00000000*" 1") exit 7; esac');
  const { code, stdout } = await project.cli(["run"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/post-checkout.*7/)]);
});

test("ignored hooks at a relative core.hooksPath check a task's commits", async () => {
  const { project, git } = repository(task("! git commit --allow-empty -m unchecked"));
  script(project, ".husky/_/pre-commit", "exit 1");
  project.write(".husky/_/.gitignore", "*");
  git("config", "core.hooksPath", ".husky/_");
  expect(await outcome(project)).toMatchObject({ status: "succeeded", worktree: { uncommitted: 0 } });
});

test("hooks that cannot be brought along are a warning", async () => {
  const { project, git } = repository(task("true"));
  script(project, "../hooks/pre-commit", "exit 1");
  git("config", "core.hooksPath", "../hooks");
  expect((await outcome(project)).worktree.warnings).toEqual([expect.stringContaining("../hooks")]);
});

test("a filter finds git-crypt's keys in the worktree's own git folder", async () => {
  const { project, git } = repository(task("grep one sub/file"));
  project.write(".git/git-crypt/keys/default", "made up");
  project.write(".git/info/attributes", "file filter=git-crypt\n");
  for (const way of ["smudge", "clean"])
    git(
      "config",
      `filter.git-crypt.${way}`,
      'test -e "$(git rev-parse --git-dir)/git-crypt/keys/default" && cat',
    );
  git("config", "filter.git-crypt.required", "true");
  expect((await outcome(project)).status).toBe("succeeded");
});

test("`copy` and .worktreeinclude bring untracked files, and leave tracked ones as committed", async () => {
  const run = "test -e .env -a -e cache/deep/f -a ! -e other -a ! -e loose && grep one sub/file";
  const { project } = repository(task(run, { copy: [".env", "sub"] }));
  project.write(".git/info/exclude", ".env\ncache\nother\n");
  project.write(".worktreeinclude", "cache/\nloose\n");
  for (const name of [".env", "cache/deep/f", "other", "loose", "sub/file"]) project.write(name, "mine");
  expect((await outcome(project)).status).toBe("succeeded");
});

test("a submodule is checked out, at a commit that only the checkout has", async () => {
  const { project, git } = repository(task("test -e lib/sub/file"));
  git("clone", ".", "../lib");
  git("-c", "protocol.file.allow=always", "submodule", "add", project.path("../lib"), "lib");
  git("-C", "lib", "commit", "--allow-empty", "-m", "local");
  git("commit", "-am", "lib");
  const { status, worktree } = await outcome(project);
  expect([status, worktree.uncommitted]).toEqual(["succeeded", 0]);
  expect(git("-C", `${worktree.path}/lib`, "remote", "get-url", "origin")).toBe(project.path("../lib"));
});

test("`base` and `branch` say where it starts and what it is called, and merge with the defaults", async () => {
  const { project, git } = repository({
    defaults: { worktree: { base: "old" } },
    tasks: {
      a: { run: "test ! -e new && git commit -q --allow-empty -m a", worktree: { branch: "fix/a" } },
      taken: { run: "true", worktree: { branch: "main" } },
      lost: { run: "true", worktree: { base: "nowhere" } },
    },
  });
  git("tag", "old");
  project.write("new", "");
  git("add", "new");
  git("commit", "-m", "new");
  expect((await project.run().done).json.tasks).toMatchObject([
    { status: "succeeded", worktree: { branch: "fix/a", commits: 1 } },
    { error: { code: "branch_exists" } },
    { error: { message: expect.stringContaining("nowhere") } },
  ]);
  await project.cli(["gc", "--keep", "0"]);
  expect(git("log", "-1", "--format=%s", "fix/a")).toBe("a");
});
