import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { Project } from "../../support/project.js";

test("the file that init writes in an empty folder is valid, and fails until it is filled in", async () => {
  const project = new Project();
  const { code, stdout } = await project.cli(["init"], { env: { PATH: project.dir } });
  expect(code).toBe(0);
  expect(stdout).toContain("Wrote team.yaml. Agents found: none.");
  expect((await project.run().done).json.tasks.map(({ status }) => status)).toEqual(["failed", "skipped"]);
});

test("it fits the project's scripts and the agents on PATH, and runs none of them", async () => {
  const project = new Project();
  project.write("package.json", '{"scripts": {"test": "vitest"}}');
  project.write("bin/codex", `#!/bin/sh\n: > '${project.path("ran")}'\n`, { mode: 0o755 });
  project.write("bin/claude", "not a program");
  const { json } = await project.cli(["init", "ci.yml", "--json"], { env: { PATH: project.path("bin") } });
  expect(json).toEqual({ file: project.path("ci.yml"), agents: ["codex"] });
  expect(project.read("ci.yml")).toMatch(/agent: \[codex\].*run: npm run test\n.*CI: "true"/s);
  expect(existsSync(project.path("ran"))).toBe(false);
});

test.each([
  ["team.yaml", []],
  ["team.json", []],
  ["mine.yaml", ["mine.yaml"]],
])("an existing %s is neither overwritten nor hidden", async (name, args) => {
  const project = new Project();
  project.write(name, "mine");
  const { code, json } = await project.cli(["init", ...args, "--json"]);
  expect([code, json.error.code]).toEqual([1, "file_exists"]);
  expect([readdirSync(project.dir), project.read(name)]).toEqual([[name], "mine"]);
});

test("nothing is written through a dangling link", async () => {
  const project = new Project();
  symlinkSync("elsewhere", project.path("team.yaml"));
  expect((await project.cli(["init"])).code).toBe(1);
  expect(readdirSync(project.dir)).toEqual(["team.yaml"]);
});

test.each([
  ["team.json", "bad_file_name"],
  ["gone/team.yaml", "cannot_write"],
])("init %s is refused with %s", async (file, code) => {
  expect((await new Project().cli(["init", file, "--json"])).json.error.code).toBe(code);
});
