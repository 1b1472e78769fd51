import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { asOrdinaryUser } from "../support/machine.js";
import { repository } from "../support/repository.js";

const task = (run) => ({ tasks: { a: { run, worktree: true } } });
const gc = async (project, options) => (await project.cli(["gc", "--keep", "0", "--json"], options)).json;

test("a branch that is only being looked at is not merged", async () => {
  const { project, git } = repository(task("git commit -q --allow-empty -m work"));
  await project.run().done;
  git("checkout", "--detach", "paneward/r1/a");
  expect((await gc(project)).kept[0]).toMatchObject({ reason: "it has unmerged commits" });
  expect(git("branch", "--list", "paneward/*")).toContain("paneward/r1/a");
});

test("a worktree that added nothing to a detached checkout goes", async () => {
  const { project, git } = repository(task("true"));
  git("checkout", "--detach");
  git("commit", "--allow-empty", "-m", "detached");
  await project.run().done;
  expect((await gc(project)).kept).toEqual([]);
});

test("read-only folders go, for a user who is not root", async () => {
  const fill = "for d in cache $PANEWARD_SCRATCH/c; do mkdir -p $d/m; touch $d/m/f; chmod -R a-w $d; done";
  const { project } = repository(task(fill));
  project.write(".git/info/exclude", "cache\n");
  const user = asOrdinaryUser(project);
  const { path } = (await project.run([], user).done).json.tasks[0].worktree;
  expect([(await gc(project, user)).kept, existsSync(path), existsSync(project.runDir())]).toEqual([
    [],
    false,
    false,
  ]);
});

test("a removal that goes wrong is a failure", async () => {
  const { project } = repository(task("true"));
  await project.run().done;
  project.write(".git/refs/heads/paneward/r1/a.lock", "");
  const { code, json } = await project.cli(["gc", "--json"]);
  expect([code, json.kept]).toMatchObject([1, [{ kind: "worktree", failed: true }]]);
});

test.each([
  ["true", []],
  [
    "git -C lib checkout -qb mine; git -C lib commit -q --allow-empty -m x; git -C lib checkout -q HEAD~",
    ["its submodule lib has commits that are nowhere else", "a worktree of it is kept"],
  ],
])("with a submodule and `%s`, what stays is %j", async (run, reasons) => {
  const { project, git } = repository(
    task(`git -c protocol.file.allow=always submodule -q update --init; ${run}`),
  );
  git("clone", ".", "../lib");
  git("-c", "protocol.file.allow=always", "submodule", "add", project.path("../lib"), "lib");
  git("commit", "-m", "lib");
  expect((await project.run().done).code).toBe(0);
  expect((await gc(project)).kept.map(({ reason }) => reason)).toEqual(reasons);
});
