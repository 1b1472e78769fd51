import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { childReport } from "../../src/broker/child-report.js";
import { gate, Project } from "../support/project.js";
import { repository } from "../support/repository.js";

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
  expect(readFileSync(`${path}/copy`, "utf8")).toBe("one\na\n");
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

test.each([
  ["checkout -qb mine", /a branch mine: 1 commit/],
  ["checkout -q --detach", /a commit \w{12}, on no branch: 1 commit/],
])("after `git %s`, the summary says where the work is, and a dependant gets it", async (command, line) => {
  const { project } = repository({
    tasks: {
      a: { run: `git ${command}; echo a >> sub/file; git commit -qam a`, worktree: true },
      b: { run: "grep a sub/file", worktree: { from: "a" } },
    },
  });
  const { code, stdout } = await project.cli(["run"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(line)]);
});

test("commits that a worker leaves behind on its branch are still reported, and built on", async () => {
  const { project } = repository({
    tasks: {
      a: { run: "echo a >> sub/file; git commit -qam a; git checkout -q --detach main", worktree: true },
      b: { run: "grep a sub/file", worktree: { from: "a" } },
    },
  });
  const { code, stdout } = await project.cli(["run", "--run-id", "r1"]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("paneward/r1/a: 1 commit, 1 file (+1 -0)")]);
});

test("started from a git hook, a worker and its child leave the caller's index and branch alone", async () => {
  const run =
    "touch one; git add one; paneward add kid --wait -- sh -c 'touch two; git add two; git commit -qm w'";
  const { project, git } = repository({ tasks: { a: { run, worktree: true } } });
  const env = { GIT_DIR: project.path(".git"), GIT_INDEX_FILE: project.path(".git/index") };
  const { json } = await project.run([], { env }).done;
  expect(json.tasks[0].worktree).toMatchObject({ commits: 1, filesChanged: 2 });
  expect([git("status", "--porcelain"), git("rev-list", "--count", "HEAD")]).toEqual(["", "1"]);
});

describe("a retry after its source has been put right", () => {
  async function retried(first) {
    const { project } = repository({
      tasks: {
        a: { run: "echo $PANEWARD_ATTEMPT > f; git add f; git commit -qm a", worktree: true },
        b: { run: `${first}; grep 2 f`, worktree: { from: "a" } },
      },
    });
    await project.run().done;
    await project.cli(["retry", "a", "--force"]);
    return { project, task: (await project.cli(["retry", "b", "--json"])).json.tasks[1] };
  }

  test("has the new work, and keeps its own that is uncommitted", async () => {
    const { task } = await retried("touch draft$PANEWARD_ATTEMPT");
    expect(task).toMatchObject({ status: "succeeded", worktree: { commits: 0, uncommitted: 2 } });
  });

  test("fails if it has commits of its own, with a command that mends that", async () => {
    const { project, task } = await retried("git commit -q --allow-empty -m b");
    expect(task.error.code).toBe("worktree_behind");
    const PATH = `${project.runDir()}/bin:${project.env.PATH}`;
    execSync(task.error.remedy, { cwd: project.dir, env: { ...project.env, PATH } });
    expect((await project.task("b")).status).toBe("succeeded");
  });
});

describe("a follow-up of an earlier run's task", () => {
  const agents = { fake: { command: "true", resume: "pwd; git commit -q --allow-empty -m more" } };

  async function followUp(first, keys = {}, more = {}) {
    const { project, git } = repository({ agents, tasks: { a: { agent: "fake", prompt: "p", ...first } } });
    const [earlier] = (await project.run().done).json.tasks;
    const tasks = { b: { followUp: "r1/a", agent: "fake", prompt: "q", ...keys }, ...more };
    project.write("later.yaml", JSON.stringify({ agents, tasks }));
    const start = (...args) => project.cli(["run", "later.yaml", "--run-id", "r2", "--json", ...args]);
    return { project, git, earlier, start };
  }

  test("works in that task's worktree, as does its own follow-up, and the checkout is left alone", async () => {
    const { git, earlier, start } = await followUp(
      { worktree: true },
      {},
      { c: { followUp: "b", prompt: "r" } },
    );
    const { path } = earlier.worktree;
    expect((await start()).json.tasks).toMatchObject([
      { result: path, worktree: { branch: "paneward/r1/a", commits: 1 } },
      { result: path, worktree: { branch: "paneward/r1/a", commits: 2 } },
    ]);
    expect(git("rev-list", "--count", "HEAD")).toBe("1");
  });

  test.each([
    [{}, "sub"],
    [{ cwd: "." }, "."],
  ])("with %j, works in %s", async (keys, folder) => {
    const { project, start } = await followUp({ cwd: "sub" }, keys);
    expect((await start()).json.tasks[0].result).toBe(project.path(folder));
  });

  test("takes a cwd of its own within that worktree", async () => {
    const { earlier, start } = await followUp({ worktree: true }, { cwd: "sub" });
    expect((await start()).json.tasks[0].result).toBe(`${earlier.worktree.path}/sub`);
  });

  test("fails if that worktree has been removed", async () => {
    const { project, start } = await followUp({ worktree: true });
    await project.cli(["gc"]);
    expect((await start()).json.tasks[0].error.code).toBe("worktree_gone");
  });

  test("keeps that worktree from `gc` while it is live", async () => {
    const { project, earlier, start } = await followUp(
      { worktree: true },
      { needs: "wait" },
      { wait: gate("go") },
    );
    await start("--detach");
    await project.cli(["gc"]);
    project.open("go");
    await project.event("run.finished", {}, { runId: "r2" });
    expect((await project.cli(["status", "--json"])).json.tasks[0].result).toBe(earlier.worktree.path);
  });
});

test("a child's report names its worktree and branch, which it keeps for new work", async () => {
  const lead = `paneward add kid --worktree --wait -- sh -c 'touch draft; false' 2> first
    paneward add kid --wait --json -- ls draft > second`;
  const { project } = repository({ tasks: { lead } });
  const { json } = await project.run().done;
  const { path, branch } = json.tasks[1].worktree;
  const place = `the worktree ${path}, branch ${branch}`;
  expect([project.read("first"), await childReport(json.runDir, ["kid"])]).toEqual(
    Array(2).fill(expect.stringContaining(place)),
  );
  expect(JSON.parse(project.read("second"))).toMatchObject({
    status: "succeeded",
    worktree: { path, branch },
  });
});
