import { join } from "node:path";
import { expect, test } from "vitest";
import { load, problemsOf } from "./support.js";

const withAgents = (yaml) => `tasks: {a: x}\n${yaml}`;

test("an agent inherits from the one it extends, and from the team's error phrases", () => {
  const { agents, baseDir } = load(
    withAgents(`errors: {usage_limit: out of usage}
agents:
  night: {extends: work, args: [--late], errors: {usageLimit: [closed], rate_limit: 429}, roles: {qa: tester}}
  work: {extends: claude, env: {DIR: ~/.work}}
  claude: {command: [./bin/claude], args: --verbose}`),
  );
  expect(agents.night).toEqual({
    adapter: "claude",
    command: [join(baseDir, "bin/claude")],
    resume: null,
    preflight: null,
    args: ["--verbose", "--late"],
    env: { DIR: join(baseDir, "home/.work") },
    errors: { usage_limit: ["out of usage", "closed"], rate_limit: ["429"] },
    roles: { qa: "tester" },
  });
  expect(agents.pi).toMatchObject({
    adapter: "pi",
    command: null,
    errors: { usage_limit: ["out of usage"] },
  });
});

test("any program is an agent, and its placeholders need no quotes", () => {
  const { agents } = load(
    withAgents("agents: {mine: {command: [tool, {promptFile}], resume: tool -c, preflight: true}}"),
  );
  expect(agents.mine).toMatchObject({
    adapter: "command",
    command: ["tool", "{promptFile}"],
    resume: "tool -c",
    preflight: "true",
  });
});

test.each([
  ["gemini: {command: my-gemini}", { adapter: "command", command: "my-gemini" }],
  ["gemini: {extends: claude}", { adapter: "claude" }],
  ["gemini: {acp: my-gemini --acp}", { adapter: "acp", command: "my-gemini --acp" }],
  ["gemini: {model: flash}", { adapter: "gemini", model: "flash" }],
  ["gemini: {extends: gemini, command: my-gemini}", { adapter: "gemini", command: "my-gemini" }],
  ["Gemini: {command: my-gemini}", { adapter: "command" }],
])("with agents {%s}, a task's gemini is %o", (agents, definition) => {
  const team = load(`tasks: {a: {agent: gemini, prompt: x}}\nagents: {${agents}}`);
  expect(team.agents[team.tasks[0].work.tiers[0]]).toMatchObject(definition);
});

test("a built-in agent may extend itself", () => {
  expect(load(withAgents("agents: {pi: {extends: pi, args: -x}}")).agents.pi).toMatchObject({
    adapter: "pi",
    args: ["-x"],
  });
});

test.each([
  ["a: {env: {A: 1}}", /neither command nor extends/],
  ["a: {extends: codx}", /Did you mean "codex"/],
  ["a: {extends: b}, b: {extends: a}", /a → b → a/],
  ["a: {extends: pi, resume: x}", /resumes its own sessions/],
  ["a: {command: x, errors: {usage_limt: x}}", /Did you mean "usage_limit"/],
  ["a: {command: x, errors: {auth: ['']}}", /is empty/],
  ["a: {acp: x, command: y}", /both acp and command/],
  ["a: {acp: x, extends: gemini}", /has acp, but extends/],
  ["a: {acp: x, resume: y}", /resumes its own sessions/],
  ["host: x", /reserved/],
  ["'a,b': x", /not a usable name/],
])("agents {%s} have one problem: %s", (agents, problem) => {
  expect(problemsOf(withAgents(`agents: {${agents}}`))).toEqual([expect.stringMatching(problem)]);
});

test("a built-in agent takes a model under its own name, and passes it to those that extend it", () => {
  const { agents } = load(
    withAgents(
      "agents: {claude: {model: opus}, work: {extends: claude}, cheap: {extends: work, model: haiku}}",
    ),
  );
  expect(agents.claude).toMatchObject({ adapter: "claude", model: "opus" });
  expect([agents.work.model, agents.cheap.model, agents.codex.model]).toEqual(["opus", "haiku", undefined]);
});
