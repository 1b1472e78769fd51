import { expect, test } from "vitest";
import { gateIn, landingRepository } from "../support/landing.js";
import { until } from "../support/until.js";

const commits = (name) => `echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`;
const keptBy = async (project, ...flags) =>
  (await project.cli(["gc", "--json", ...flags])).json.kept.map(
    ({ branch, reason }) => `${branch}: ${reason}`,
  );

test("gc removes squashed work, with what it started from and what started from it", async () => {
  const { project, git, merge } = landingRepository({
    before: `${commits("one")}; echo loose > loose`,
    a: { run: `${commits("two")}; echo more > more`, worktree: { from: "before", copy: [".env"] } },
    after: { run: "true", worktree: { from: "a" } },
    other: commits("three"),
  });
  project.write(".env", "not ignored");
  await project.run().done;
  expect((await merge("a", "--squash")).code).toBe(0);
  // It was handed the copy of .env too, which has not landed.
  expect(await keptBy(project)).toEqual([
    "paneward/r1/after: it has unmerged commits",
    "paneward/r1/other: it has unmerged commits",
  ]);
  expect(git("branch", "--list", "paneward/r1/a", "paneward/r1/before")).toBe("");
});

test("work is unlanded again once the branch has lost it, or once there is more of it", async () => {
  const { project, git, merge } = landingRepository({
    a: `${commits("one")}; echo loose > loose`,
    gate: { run: "true", worktree: { from: "a" } },
  });
  const { path } = (await project.run().done).json.tasks[0].worktree;
  await merge("a", "--squash");
  expect(await keptBy(project, "--dry-run")).toEqual([]);
  const landed = git("rev-parse", "HEAD");
  git("reset", "--hard", "HEAD~");
  expect(await keptBy(project, "--dry-run")).toHaveLength(2);
  git("reset", "--hard", landed);
  git("-C", path, "rm", "loose");
  expect((await project.cli(["drop", "a", "--json"])).json.error.code).toBe("unlanded_work");
  git("-C", path, "reset", "--hard");
  expect((await project.cli(["drop", "a", "gate"])).code).toBe(0);
});

test("a worktree stays while it is being landed, and gc clears up after a merge that was killed", async () => {
  const check = `[ -z "$HOLD" ] || { echo > "$HOME/../project/../checking"; ${gateIn("never")}; }`;
  const { project, git, expectTidy } = landingRepository({ a: { run: commits("one"), check } });
  await project.run().done;
  const merging = project.start(["merge", "a"], { env: { HOLD: "1" } });
  await project.written("../checking");
  expect((await project.cli(["drop", "a", "--force", "--json"])).json.error.message).toContain(
    "being landed",
  );
  merging.child.kill("SIGKILL");
  await until("the merge is gone", () => merging.child.signalCode);
  expect(await keptBy(project)).toEqual(["paneward/r1/a: it has unmerged commits"]);
  expectTidy();
  expect(git("log", "--format=%s")).toBe("first");
});

test("diff leaves out what the work has merged in from its target, also once it has landed", async () => {
  const { project, git, commit, merge } = landingRepository({ a: commits("one") });
  const { path } = (await project.run().done).json.tasks[0].worktree;
  commit({ mine: "" });
  git("-C", path, "merge", "--no-edit", "main");
  const files = async () => (await project.cli(["diff", "a", "--json"])).json.files.map((file) => file.path);
  expect(await files()).toEqual(["one"]);
  await merge("a");
  expect(await files()).toEqual(["one"]);
});
