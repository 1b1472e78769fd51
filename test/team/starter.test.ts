import { join } from "node:path";
import { load as loadYaml } from "js-yaml";
import { expect, test } from "vitest";
import { starterTeam } from "../../src/team/starter.js";
import { folderWith, load, tasksOf } from "./support.js";

const scripts = (names) => JSON.stringify({ scripts: Object.fromEntries(names.map((name) => [name, "x"])) });
const PLACEHOLDERS = [
  "echo Put your build command here.; exit 1",
  "echo Put your test command here.; exit 1",
];

test.each([
  [{ "package.json": scripts(["test", "start", "lint"]) }, ["npm run lint", "npm run test"]],
  [{ "package.json": scripts(["build"]), "pnpm-lock.yaml": "" }, ["pnpm run build"]],
  [{ "package.json": '{"packageManager": "yarn@4.1.0", "scripts": {"test": "x"}}' }, ["yarn run test"]],
  [{ "Cargo.toml": "" }, ["cargo build", "cargo test"]],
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

const json = JSON.stringify;
const WORKSPACE = { "packages/a/package.json": scripts(["test"]), "packages/b/package.json": scripts([]) };
const PYTEST = '[dependency-groups]\ndev = ["pytest>=8"]';

test.each([
  [
    "a Cargo root package with members",
    {
      "Cargo.toml": '[package]\n[workspace]\nmembers = ["crates/*"]\n[workspace.lints.clippy]',
      "crates/a/Cargo.toml": "",
    },
    ["cargo clippy --workspace", "cargo build --workspace", "cargo test --workspace"],
  ],
  [
    "Cargo's default members",
    { "Cargo.toml": '[workspace]\nmembers = ["a", "b"]\ndefault-members = ["a"]', "b/Cargo.toml": "" },
    ["cargo build", "cargo test"],
  ],
  [
    "a pnpm workspace with scripts only in its packages",
    { ...WORKSPACE, "package.json": scripts(["lint"]), "pnpm-workspace.yaml": "packages: [packages/*]" },
    ["pnpm run lint", "pnpm -r run test"],
  ],
  [
    "a workspace that has a script of its own",
    { ...WORKSPACE, "package.json": json({ workspaces: ["packages/*"], scripts: { test: "turbo test" } }) },
    ["npm run test"],
  ],
  [
    "an npm workspace whose own script only prints",
    {
      ...WORKSPACE,
      "package.json": json({ workspaces: ["packages/*"], scripts: { test: "echo 'none; yet'" } }),
    },
    ["npm run test --workspaces --if-present"],
  ],
  [
    "a workspace of the first Yarn, which cannot skip a member",
    { ...WORKSPACE, "package.json": json({ workspaces: { packages: ["packages/*"] } }), "yarn.lock": "" },
    ["(cd ./packages/a && yarn run test)"],
  ],
  [
    "a member whose script only fails",
    {
      ...WORKSPACE,
      "pnpm-workspace.yaml": "packages: [packages/*]",
      "packages/c/package.json": json({ scripts: { test: 'echo "none" && exit 1' } }),
    },
    ["(cd ./packages/a && pnpm run test)"],
  ],
  [
    "a backend and a frontend",
    { "backend/pyproject.toml": PYTEST, "backend/uv.lock": "", "front: end/package.json": scripts(["test"]) },
    ["backend> uv run pytest", "front: end> npm run test"],
  ],
  [
    "a script that calls on one part of two",
    {
      "package.json": json({ scripts: { test: "npm run test:web", "test:web": "npm test --prefix web" } }),
      "web/package.json": scripts(["test"]),
      "api/package.json": scripts(["test"]),
    },
    ["npm run test", "api> npm run test"],
  ],
  [
    "a Makefile that tests one part, and cleans the other",
    {
      Makefile: "PARTS = api\ntest: unit\nunit:\n\tcd $(PARTS) && pytest\nclean:\n\trm -r web/dist",
      "api/pyproject.toml": PYTEST,
      "web/package.json": scripts(["test"]),
    },
    ["make test", "web> npm run test"],
  ],
  [
    "two languages in one folder",
    { "package.json": scripts(["test"]), "pyproject.toml": PYTEST },
    ["npm run test", "pytest"],
  ],
  ["a target named like a folder", { Makefile: "test:\n\t./run", "test/a": "" }, ["make -B test"]],
  ["a target that only prints", { Makefile: ".PHONY: test\ntest:\n\t@echo later" }, PLACEHOLDERS],
  ["a justfile", { justfile: "lint file:\n  x\nbuild:\n  cargo watch\ntest *args:\n  y" }, ["just test"]],
  [
    "a go.work",
    { "go.work": "use (\n ./a // first\n ./b\n)", "a/go.mod": "", "b/go.mod": "" },
    ["go vet ./a/... ./b/...", "go build ./a/... ./b/...", "go test ./a/... ./b/..."],
  ],
  [
    "mypy's own files, an extra, and a tool that is only mentioned",
    {
      "pyproject.toml":
        '# ruff, one day\n[project.optional-dependencies]\nqa = ["pytest"]\n[tool.mypy]\nfiles = ["src"]',
      "uv.lock": "",
    },
    ["uv run mypy", "uv run --extra qa pytest"],
  ],
  ["a virtual environment", { "pytest.ini": "", ".venv/bin/pytest": "" }, [".venv/bin/pytest"]],
  ["Maven's modules", { "pom.xml": "", mvnw: "", "core/pom.xml": "" }, ["./mvnw --batch-mode verify"]],
  [
    "a part of an unknown kind, and a sample",
    {
      "web/package.json": scripts(["test"]),
      "api/mix.exs": "",
      "examples/a/package.json": scripts(["test"]),
    },
    [`api> ${PLACEHOLDERS[1]}`, "web> npm run test"],
  ],
])("the draft for %s", (_, files, commands) => {
  const folder = folderWith(files);
  const { tasks } = loadYaml(starterTeam(folder, []));
  const drafted = Object.values(tasks).map((task) =>
    task.cwd ? `${task.cwd}> ${task.run}` : (task.run ?? task),
  );
  expect(drafted).toEqual(commands);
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
