import { expect, test } from "vitest";
import { nameOf } from "../../src/cli/command-spec.js";
import { COMMAND_GROUPS } from "../../src/cli/table/index.js";
import { Project } from "../support/project.js";

test.each(Object.values(COMMAND_GROUPS).flat().map(nameOf))("%s --help has an example", async (name) => {
  const { code, stdout } = await new Project().cli([name, "--help"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(new RegExp(`Example:\n  paneward ${name}\\b`));
});

test("a mistyped command, flag, value, task or run gets a suggestion", async () => {
  const project = new Project({ tasks: { build: "true" } });
  await project.cli(["run", "--run-id", "nightly"]);
  for (const [line, meant] of [
    ["stauts", "status"],
    ["help rnu", "run"],
    ["stop", "cancel"],
    ["ps", "status"],
    ["gc --dry-rnu", "--dry-run"],
    ["run --surface tmxu", "tmux"],
    ["completion fsih", "fish"],
    ["logs biuld", "build"],
    ["retry biuld", "build"],
    ["run --only biuld", "build"],
    ["status --run nigthly", "nightly"],
    ["status --run ight", "nightly"],
  ]) {
    const { code, stderr } = await project.cli(line.split(" "));
    expect(code, line).not.toBe(0);
    expect(stderr, line).toMatch(new RegExp(`Did you mean "?${meant}"?\\?`));
  }
});

test.each([
  ["", "Run a team:"],
  ["help", "paneward demo"],
  ["help logs", "--attempt"],
])("`paneward %s` is help", async (line, text) => {
  const { code, stdout } = await new Project().cli(line.split(" ").filter(Boolean));
  expect([code, stdout]).toEqual([0, expect.stringContaining(text)]);
});

test.each([
  ["exec node --version", "put all of that command in quotes"],
  ["exec -- rm -rf x", "paneward exec 'rm -rf x'"],
  ["hold --key k rm -rf x", "put -- before that"],
  ["run build", "paneward run --only build"],
])("`paneward %s` is refused with what was likely meant", async (line, text) => {
  const { code, stdout, stderr } = await new Project({ tasks: { build: "true" } }).cli(line.split(" "));
  expect([code, stdout, stderr]).toEqual([3, "", expect.stringContaining(text)]);
});
