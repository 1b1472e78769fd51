import { existsSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { Project } from "../support/project.js";

test.each([
  { fault: "bad YAML", team: "tasks:\n  a: [x\n", says: /team\.yaml:\d/ },
  {
    fault: "an unknown key",
    team: "tasks:\n  a:\n    run: x\n    neds: b\n",
    says: /team\.yaml:4.*neds.*needs/s,
  },
  {
    fault: "an unknown need",
    team: "tasks:\n  a:\n    run: x\n    needs: [b]\n",
    says: /team\.yaml:4.*"b"/s,
  },
  {
    fault: "a cycle",
    team: "tasks:\n  a: {run: x, needs: b}\n  b: {run: x, needs: a}\n",
    says: /team\.yaml:\d/,
  },
  { fault: "a duplicate id", team: "tasks:\n  a: x\n  a: y\n", says: /team\.yaml:3/ },
  { fault: "a path-like id", team: "tasks:\n  ../a: x\n", says: /team\.yaml:2/ },
  {
    fault: "a missing cwd",
    team: "tasks:\n  a:\n    run: x\n    cwd: nowhere\n",
    says: /team\.yaml:4.*nowhere/s,
  },
  { fault: "no file", team: null, says: /team\.yaml/ },
])("$fault exits 3 before anything starts", async ({ team, says }) => {
  const project = new Project(team);
  expect(await project.cli(["run"])).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringMatching(says),
  });
  const { error } = (await project.run().done).json;
  expect(error).toMatchObject({
    code: expect.any(String),
    message: expect.stringMatching(says),
    remedy: expect.any(String),
  });
  expect(existsSync(project.path(".paneward"))).toBe(false);
});

test.each([
  [["run", "--concurrency", "0"]],
  [["run", "--surface", "screen"]],
  [["run", "--run-id", "../x"]],
  [["run", "--only", "b"]],
  [["run", "--nope"]],
  [["logs"]],
  [["status"]],
  [["nope"]],
])("%j is bad usage, also as JSON", async (args) => {
  const { code, json } = await new Project({ tasks: { a: "true" } }).cli([...args, "--json"]);
  expect([code, Object.keys(json.error)]).toEqual([3, expect.arrayContaining(["code", "message", "remedy"])]);
});

test("runs are found from a subfolder, listed latest first, and never overwritten", async () => {
  const project = new Project({ tasks: { a: "true" } });
  project.write("deep/er/file", "");
  await project.run().done;
  await project.cli(["run", "--run-id", "r0"]);
  const cwd = project.path("deep/er");
  expect((await project.cli(["status", "--json"], { cwd })).json.runId).toBe("r0");
  expect((await project.cli(["list", "--json"], { cwd })).json.runs).toMatchObject([
    { runId: "r0", status: "succeeded" },
    { runId: "r1" },
  ]);
  expect((await project.run().done).json.error.code).toBe("run_exists");
  expect(project.read(".paneward/.gitignore")).toBe("*\n");
  expect(statSync(project.runDir()).mode & 0o077).toBe(0);
});

test("--state-dir and PANEWARD_STATE_DIR name the same place", async () => {
  const project = new Project({ tasks: { a: "true" } });
  await project.run(["--state-dir", "elsewhere"]).done;
  expect(
    (await project.cli(["status", "--json"], { env: { PANEWARD_STATE_DIR: "elsewhere" } })).json.runId,
  ).toBe("r1");
  expect(existsSync(project.path(".paneward"))).toBe(false);
});
