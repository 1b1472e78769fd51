import { join } from "node:path";
import { expect, test } from "vitest";
import { starterTeam } from "../../src/team/starter.js";
import { folderWith, load, tasksOf } from "./support.js";

const scripts = (names) => JSON.stringify({ scripts: Object.fromEntries(names.map((name) => [name, "x"])) });
const PLACEHOLDERS = ["echo Put your build command here.", "echo Put your test command here."];

test.each([
  [{ "package.json": scripts(["test", "start", "lint"]) }, ["npm run lint", "npm run test"]],
  [{ "package.json": scripts(["build"]), "pnpm-lock.yaml": "" }, ["pnpm run build"]],
  [{ "package.json": '{"packageManager": "yarn@4.1.0", "scripts": {"test": "x"}}' }, ["yarn run test"]],
  [{ "Cargo.toml": "" }, ["cargo clippy", "cargo build", "cargo test"]],
  [{ "go.mod": "", Makefile: "build := x\ntest: a\n\tx" }, ["go vet ./...", "go build ./...", "make test"]],
  [{ "pyproject.toml": "[tool.ruff]\n[tool.pytest]", "uv.lock": "" }, ["uv run ruff check", "uv run pytest"]],
  [{ "package.json": '{"scripts": {"test": "echo Error: no test specified && exit 1"}}' }, PLACEHOLDERS],
  [{ "package.json": "{broken" }, PLACEHOLDERS],
  [{}, PLACEHOLDERS],
])("a project with %j runs %j", (files, commands) => {
  expect(load(starterTeam(folderWith(files), ["claude"])).tasks.map((task) => task.work.run)).toEqual(
    commands,
  );
});

test("tests wait for the build", () => {
  expect(tasksOf(starterTeam(folderWith({ "go.mod": "" }), [])).test.needs).toEqual(["build"]);
});

test.each([
  [
    ["codex", "pi"],
    ["codex", "pi"],
  ],
  [[], ["claude"]],
])("with %j installed, the agent's task uses %j once it is uncommented", (agents, tiers) => {
  const uncommented = starterTeam(folderWith(), agents).replace(/^ {2}# (?=improve:| {2})/gm, "  ");
  expect(tasksOf(uncommented).improve.work.tiers).toEqual(tiers);
});

test("the folder's name is the team's, whatever it holds", () => {
  expect(load(starterTeam(join(folderWith(), 'a: "é" #1\n\u001b'), [])).name).toBe('a: "é" #1');
});
