import { expect, test } from "vitest";
import { warningsOf } from "../../src/team/warnings.js";
import { Project } from "../support/project.js";
import { load } from "./support.js";

const AGENTS = `agents:
  work: {extends: claude}
  fast: KEY=1 ./bin/tool --fast
  slow: [tool, --slow]
  other: other-tool
`;

const messagesOf = (yaml) => warningsOf(load(AGENTS + yaml)).map(({ message }) => message);

test.each([
  ["tasks: {a: {agent: [claude, codex], prompt: x, model: opus}}", "tasks.a.model", "claude, codex"],
  ["tasks: {a: {agent: [work, pi], prompt: x, args: [-v]}}", "tasks.a.args", "claude, pi"],
  ["tasks: {a: {agent: [fast, other], prompt: x, model: m}}", "tasks.a.model", "tool, other-tool"],
  ["tasks: {a: {job: temporal, agent: [pi, codex], prompt: x, model: m}}", "tasks.a.model", "pi, codex"],
  [
    "defaults: {model: opus, prompt: x}\ntasks: {a: {agent: claude}, b: {agent: codex}, c: {agent: codex}}",
    "defaults.model",
    "claude, codex",
  ],
  [
    "tasks: {b: {followUp: a, agent: codex, prompt: x}, a: {agent: claude, prompt: x, model: opus}}",
    "tasks.a.model",
    "claude, codex",
  ],
  [
    "tasks: {a: {agent: [claude, codex], prompt: x}, b: {followUp: a, prompt: x, model: opus}}",
    "tasks.b.model",
    "claude, codex",
  ],
])("%s warns once", (yaml, place, programs) => {
  expect(messagesOf(yaml)).toEqual([`${place} goes to different programs: ${programs}.`]);
});

test.each([
  "tasks: {a: {agent: [claude, codex], prompt: x, args: []}}",
  "tasks: {a: {agent: [claude, work], prompt: x, model: opus, args: [-v]}}",
  "tasks: {a: {agent: [fast, slow], prompt: x, model: m}}",
  "tasks: {a: {agent: claude, prompt: x, model: m}, b: {agent: pi, prompt: x, model: m}}",
  "defaults: {model: opus, prompt: x}\ntasks: {a: {agent: claude}, b: {agent: codex, model: gpt}, c: make}",
])("%s has no warning", (yaml) => {
  expect(messagesOf(yaml)).toEqual([]);
});

const tool = (name) => ({ command: [name, "{model}"], model: `${name}'s own` });

test("each agent gets its own model, unless the task names one", async () => {
  const project = new Project({
    agents: { first: { ...tool("echo"), preflight: "false", model: "unused" }, second: tool("echo") },
    defaults: { agent: ["first", "second"], prompt: "Go." },
    tasks: { plain: {}, chosen: { model: "the task's" } },
  });
  const { json, stderr } = await project.run().done;
  expect(json.tasks.map(({ result }) => result)).toEqual(["echo's own", "the task's"]);
  expect(stderr).not.toContain("Warning");
});

test("validate and run warn on stderr, and go on", async () => {
  const project = new Project({
    agents: { one: tool("echo"), two: tool("printf") },
    tasks: { a: { agent: ["one", "two"], prompt: "Go.", model: "m" } },
  });
  const message = "tasks.a.model goes to different programs: echo, printf.";
  const remedy = "Remove it, and give each agent its own: agents.one.model, agents.two.model.";
  for (const command of ["validate", "run"])
    expect(await project.cli([command])).toMatchObject({
      code: 0,
      stderr: `Warning: ${message}\n  Fix: ${remedy}\n`,
    });
  expect((await project.cli(["validate", "--json"])).json.warnings).toEqual([
    { code: "shared_model", message, remedy },
  ]);
});
