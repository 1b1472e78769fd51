import { cpSync, existsSync, readdirSync, realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { repository } from "../support/repository.js";

const tasks = { a: { run: "true", worktree: true } };
const pathAfterRun = async (project) => (await project.run().done).json.tasks[0].worktree.path;

test("a worktree lies outside the checkout, is linked from its run, and finds that run", async () => {
  const run = `! node -e 'require("mylib")' && test "$PANEWARD_CHECKOUT" -ef "$HOME/../project"`;
  const { project } = repository({ tasks: { a: { run, worktree: true } } });
  project.write("node_modules/mylib/index.js", "");
  const path = await pathAfterRun(project);
  const state = `${project.env.HOME}/.local/state/paneward/worktrees`;
  expect(path).toContain(`${state}/`);
  expect(realpathSync(`${project.runDir()}/worktrees/a`)).toBe(path);
  const { json } = await project.cli(["status", "--json"], { cwd: `${path}/sub` });
  expect(json).toMatchObject({ runId: "r1", status: "succeeded" });
  await project.cli(["gc", "--keep", "0"]);
  expect(readdirSync(state)).toEqual([]);
});

test.each([
  [{}, "home/mine"],
  [{ worktreeDir: "trees" }, "project/trees"],
])("with a worktreeDir in the user's config and %j, it lies in %s", async (keys, folder) => {
  const { project, git } = repository({ ...keys, tasks });
  project.write("../home/.config/paneward/config.yaml", "worktreeDir: ~/mine");
  expect(await pathAfterRun(project)).toContain(`${project.root}/${folder}/`);
  expect(git("status", "--porcelain")).toBe("");
});

test("a worktreeDir that cannot be made fails the task", async () => {
  const { project } = repository({ worktreeDir: "sub/file/trees", tasks });
  expect((await project.run().done).json.tasks[0].error.remedy).toContain("worktreeDir");
});

test("a copy of a run makes its worktrees in a folder of its own", async () => {
  const { project } = repository({
    defaults: { worktree: true },
    tasks: { a: "[ $PANEWARD_ATTEMPT != 1 ]", b: { run: "touch draft", needs: "a" } },
  });
  await project.run().done;
  cpSync(project.path(".paneward"), project.path("../copy"), { recursive: true, verbatimSymlinks: true });
  const paths = [];
  for (const folder of [".paneward", "../copy"])
    paths.push(
      (await project.cli(["retry", "a", "--json", "--state-dir", folder])).json.tasks[1].worktree.path,
    );
  expect(new Set(paths.filter((path) => existsSync(`${path}/draft`))).size).toBe(2);
});

test("Vitest in the checkout finds each test once", async () => {
  const { project, git } = repository({ tasks });
  project.write("one.test.js", "");
  git("add", ".");
  git("commit", "-m", "test");
  await project.run().done;
  const cli = fileURLToPath(new URL("../../node_modules/vitest/vitest.mjs", import.meta.url));
  expect(existsSync(`${project.runDir()}/worktrees/a/one.test.js`)).toBe(true);
  expect((await project.cli(["list", "--filesOnly"], { cli })).stdout).toBe("one.test.js\n");
});
