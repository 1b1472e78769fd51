import { expect, test } from "vitest";
import { buildTask, buildTeam } from "../../src/team/build.js";
import { Project } from "../support/project.js";

const build = (team) => buildTeam({ tasks: { a: "true" }, ...team }, { cwd: "/", env: {} });

test("limits are read as people write them, and a task's are merged with the default's", () => {
  const team = build({
    budget: { cost: "$20", tokens: "1.5M" },
    defaults: { budget: { cost: 0.5, tokens: "500_000" } },
    tasks: { own: { run: "true", budget: { tokens: "2k" } }, none: { run: "true", budget: false } },
  });
  const added = buildTask(team, "added", "true", { env: {}, hasTask: () => false, taskIds: () => [] });
  expect([team, ...team.tasks, added].map(({ budget }) => budget)).toEqual([
    { cost: 20, tokens: 1_500_000 },
    { cost: 0.5, tokens: 2000 },
    false,
    { cost: 0.5, tokens: 500_000 },
  ]);
});

test.each([
  [{ budget: 20 }, /must be a mapping/],
  [{ budget: { cost: null } }, /sets no limit/],
  [{ budget: { cost: 0 } }, /above zero/],
  [{ budget: { cost: "1,500" } }, /amount of dollars/],
  [{ budget: { tokens: "1.000" } }, /number of tokens/],
  [{ prices: { m: { input: 1 } } }, /both input and output/],
])("%j is refused", (team, message) => {
  expect(() => build(team)).toThrow(message);
});

test("a budget that could not be enforced is refused before anything starts, and when a task is added", async () => {
  const agents = { local: { command: "cat" } };
  const teamWith = (task, more = {}) =>
    JSON.stringify({ agents, budget: { cost: 5 }, tasks: { fix: { prompt: "Work.", ...task } }, ...more });
  const project = new Project();
  const outcomeOf = async (command, ...team) => {
    project.write("team.yaml", teamWith(...team));
    const { json } = await project.cli([command, "--json"]);
    return json.error?.code ?? json.status ?? json.ok;
  };
  const novel = { agent: "codex", model: "novel" };
  expect(await outcomeOf("run", { agent: ["claude", "local"] })).toBe("unenforceable_budget");
  expect(await outcomeOf("validate", { agent: "codex", job: "temporal" })).toBe("unenforceable_budget");
  expect(await outcomeOf("validate", novel)).toBe("unenforceable_budget");
  expect(await outcomeOf("validate", novel, { prices: { novel: { input: 1, output: 2 } } })).toBe(true);
  expect(await outcomeOf("validate", novel, { budget: { tokens: 100 } })).toBe(true);
  expect(await outcomeOf("validate", { agent: ["claude", "codex"], model: "gpt-5" })).toBe(true);
  const check = "paneward add child --agent local --prompt Work. --json | grep unenforceable_budget";
  const tasks = { exempt: { agent: "local", prompt: "Work.", budget: false }, parent: check };
  expect(await outcomeOf("run", {}, { tasks })).toBe("succeeded");
});
