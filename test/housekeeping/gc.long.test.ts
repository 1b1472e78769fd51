import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { gate, kill, Project } from "../support/project.js";

const exec = (project, id, command = "true", ...flags) =>
  project.cli(["exec", command, "--run-id", id, ...flags]);
const runsOf = (project, folder = ".paneward") => readdirSync(project.path(folder, "runs")).sort();
const gc = async (project, ...flags) => (await project.cli(["gc", "--json", ...flags])).json;
const reasons = ({ kept }) =>
  Object.fromEntries(kept.map((item) => [item.branch ?? item.runId, item.reason]));

test("removes runs by age and by count, dispatch's too, and a dry run removes none", async () => {
  const project = new Project();
  for (const id of ["a", "b", "c"]) await exec(project, id);
  await exec(project, "d", "true", "--state-dir", ".paneward/dispatch");
  expect((await project.cli(["gc"])).stdout).toBe("Nothing to remove.\n");
  expect((await gc(project, "--keep", "1", "--older-than", "1h")).removed).toEqual([]);
  expect((await project.cli(["gc", "--keep", "1", "--dry-run"])).stdout).toBe(
    "Would remove run b\nWould remove run a\n",
  );
  expect(runsOf(project)).toEqual(["a", "b", "c"]);
  await gc(project, "--keep", "2");
  expect(runsOf(project)).toEqual(["b", "c"]);
  await gc(project, "--older-than", "0");
  expect([runsOf(project), runsOf(project, ".paneward/dispatch")]).toEqual([[], []]);
});

test("keeps runs that are live, interrupted, unreadable or have a process left", async () => {
  const project = new Project({ tasks: { server: { run: "sleep 600 &", keepChildren: true } } });
  await project.run().done;
  for (const id of ["live", "cut"]) await exec(project, id, gate("x"), "--detach");
  await kill((await project.status("cut")).runnerPid);
  project.write(".paneward/runs/damaged/team.json", "{");
  const report = await gc(project, "--keep", "0");
  expect(report.removed).toEqual([]);
  expect(reasons(report)).toEqual({
    r1: expect.stringContaining("still running"),
    live: "it is live",
    cut: expect.stringContaining("interrupted"),
    damaged: "it cannot be read",
  });
  expect(existsSync(project.socketFolder("cut"))).toBe(true);
});

test("removes only the leftovers that it can prove its own and dead", async () => {
  const project = new Project();
  await exec(project, "r1");
  mkdirSync(project.socketFolder(), { mode: 0o700 });
  const strangers = mkdtempSync("/tmp/paneward-");
  onTestFinished(() => rmSync(strangers, { recursive: true }));
  for (const name of [".new-oldold", ".new-recent", ".removing-x"]) mkdirSync(project.runDir(name));
  utimesSync(project.runDir(".new-oldold"), 0, 0);
  await gc(project);
  expect(runsOf(project)).toEqual([".new-recent", "r1"]);
  expect([existsSync(project.socketFolder()), existsSync(strangers)]).toEqual([false, true]);
});

function repository(tasks) {
  const who = { NAME: "t", EMAIL: "t@example.invalid" };
  const env = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) =>
      Object.entries(who).map(([key, value]) => [`GIT_${role}_${key}`, value]),
    ),
  );
  const project = new Project({ defaults: { worktree: true }, tasks }, { env });
  const git = (...args) =>
    execFileSync("git", args, { cwd: project.dir, env: project.env, encoding: "utf8" });
  git("init", "-q", "-b", "main");
  git("commit", "-q", "--allow-empty", "-m", "first");
  const branches = () =>
    git("branch", "--list", "paneward/*", "--format=%(refname:lstrip=4)").match(/\S+/g) ?? [];
  return { project, git, branches };
}

const commit = "touch $PANEWARD_TASK_ID && git add . && git commit -qm work";

test("removes clean and merged worktrees with their branches, and keeps all other work", async () => {
  const { project, git, branches } = repository({
    idle: "true",
    merged: commit,
    unmerged: commit,
    onTop: { run: "true", worktree: { from: "unmerged" } },
    detached: `git checkout -q --detach && ${commit}`,
    dirty: "touch new",
  });
  expect((await project.run().done).code).toBe(0);
  git("merge", "-q", "paneward/r1/merged");
  git("config", "status.showUntrackedFiles", "no");
  const foretold = await gc(project, "--keep", "0", "--dry-run");
  expect((await project.cli(["gc", "--dry-run"])).stdout).toContain(
    `Would remove worktree ${realpathSync(project.runDir("r1/worktrees/idle"))} (branch paneward/r1/idle)\n`,
  );
  expect(branches()).toHaveLength(6);

  const report = await gc(project, "--keep", "0");
  expect(report).toEqual({ ...foretold, dryRun: false });
  expect(reasons(report)).toEqual({
    "paneward/r1/unmerged": "it has unmerged commits",
    "paneward/r1/onTop": "it has unmerged commits",
    "paneward/r1/detached": "it has unmerged commits",
    "paneward/r1/dirty": "it has uncommitted changes",
    r1: "a worktree of it is kept",
  });
  expect(branches()).toEqual(["detached", "dirty", "onTop", "unmerged"]);
  expect(readdirSync(`${project.runDir()}/worktrees`).sort()).toEqual(branches());
});

test("a recent run loses its worktrees only once it has succeeded, and can still be retried", async () => {
  const { project, git, branches } = repository({ a: 'test "$PANEWARD_ATTEMPT" != 1' });
  await project.run().done;
  expect((await gc(project)).removed).toEqual([]);
  await project.cli(["retry", "a"]);
  expect((await gc(project)).removed).toMatchObject([{ kind: "worktree" }]);
  expect(readdirSync(project.runDir())).not.toContain("worktrees");
  expect((await project.cli(["retry", "a", "--force"])).code).toBe(0);

  cpSync(project.path(".paneward"), project.path("copy"), { recursive: true, verbatimSymlinks: true });
  expect((await gc(project, "--keep", "0", "--state-dir", "copy")).removed).toEqual([]);
  rmSync(`${project.runDir()}/worktrees/a`, { recursive: true });
  await gc(project, "--keep", "0");
  expect([runsOf(project), branches(), git("worktree", "list").trim().split("\n").length]).toEqual([
    [],
    [],
    1,
  ]);
});

test.each(["--older-than=soon", "--keep=-1"])("refuses %s", async (flag) => {
  expect((await new Project().cli(["gc", flag])).code).toBe(3);
});

test.each(["skip-worktree", "assume-unchanged"])(
  "an edit that --%s hides keeps its worktree",
  async (flag) => {
    const { project, git } = repository({ a: `git update-index --${flag} file; echo work >> file` });
    project.write("file", "");
    git("add", "file");
    git("commit", "-qm", "second");
    await project.run().done;
    expect(reasons(await gc(project))).toEqual({ "paneward/r1/a": expect.stringContaining("overlook") });
  },
);

test("a state folder may be reached through a link", async () => {
  const { project, branches } = repository({ a: "true" });
  await project.run().done;
  symlinkSync(project.path(".paneward"), project.path("link"));
  expect((await gc(project, "--state-dir", "link")).kept).toEqual([]);
  expect(branches()).toEqual([]);
});
