import { expect, test } from "vitest";
import { say, shell, UNSANDBOXED } from "../../support/agents/model-api.js";
import { AGENTS, PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";
import { alive, kill } from "../../support/project.js";

// Each reply of the scripted model comes at once, and uses 100 tokens of input and 7 of output.

const MODELS = { claude: "claude-sonnet-4-5", codex: "scripted-model", pi: "m", oldPi: "m" };

/** The words of a remedy, after `paneward`. */
const wordsOf = ({ error }) => error.remedy.split(" ").slice(1);

test.each(AGENTS)("%s: a run's cost budget stops it, and its remedy goes on in the conversation", async (agent) => {
  let mayFinish = false;
  const run = await startAgent(agent, {
    // Ten cents a reply.
    team: { concurrency: 1, budget: { cost: 0.25 }, prices: { [MODELS[agent]]: { input: 1000, output: 0 } } },
    definition: { model: MODELS[agent] },
    tasks: { later: { agent, prompt: "Sweep the deck." }, command: "true" },
    script: (request, index) => (mayFinish ? say("Done.") : shell(request, `echo step-${index}`)),
  });
  const { code, json: stopped } = await run.foreground.done;
  const outcomes = stopped.tasks.map(({ status, error, attempts }) => [status, error?.code, attempts.length]);
  expect(outcomes).toEqual([
    ["needs_attention", "over_budget", 1],
    ["needs_attention", "over_budget", 0],
    ["succeeded", undefined, 1],
  ]);
  expect(code).toBe(3);
  const calls = run.requests.length;
  expect([3, 4]).toContain(calls);
  expect(stopped.usage).toMatchObject({ inputTokens: 100 * calls, estimated: true });
  expect(stopped.usage.costUsd).toBeCloseTo(0.1 * calls);

  mayFinish = true;
  const { json: ended } = await run.cli(...wordsOf(stopped.tasks[0]), "--json");
  expect(ended.tasks.map(({ result }) => result)).toEqual(["Done.", "Done.", null]);
  expect(run.requests[calls].results.join()).toContain("step-1");
  expect(ended.budget.used.cost).toBeCloseTo(0.1 * (calls + 2));
});

test.each(AGENTS)("%s: in a pane, a task's budget stops it while no runner is alive", async (agent) => {
  const run = await prepareAgent(agent, {
    surface: "tmux",
    task: { budget: { tokens: 300 } },
    async script(request, index) {
      if (index === 0) await kill(run.events("runner.started")[0].data.pid);
      // No call can be approved without a runner, so pi's are all refused.
      return agent.endsWith("i") ? { tool: "read", input: { path: "team.yaml" } } : shell(request, "true");
    },
  });
  await run.cli("run", "--detach", "--run-id", "r1");
  await run.event("worker.ended");
  expect(alive(run.events("worker.started")[0].data.pid)).toBe(false);
  expect(run.events("runner.started")).toHaveLength(1);
  expect([3, 4]).toContain(run.requests.length);
  const { tasks } = (await run.project.cli(["resume", "--json"])).json;
  expect(tasks[0]).toMatchObject({ error: { code: "over_budget" }, usage: { inputTokens: 100 * run.requests.length } });
  // Claude Code's own model is priced from the list.
  if (agent === "claude") expect(tasks[0].usage).toMatchObject({ costUsd: expect.any(Number), estimated: true });
});

const ERRAND = "Look around.";

const LOOPS = [
  ["claude", "malformed calls", () => ({ tool: "NoSuchTool", input: {} })],
  ["claude", "a subagent", (request) =>
    request.text.includes(PROMPT)
      ? { tool: "Agent", input: { description: "Look", prompt: ERRAND, subagent_type: "general-purpose", run_in_background: false } }
      : shell(request, "true")],
  ["codex", "failing commands", (request) => shell(request, "false", UNSANDBOXED)],
  ["codex", "failing patches", (request) => shell(request, "apply_patch <<'E'\n*** Begin Patch\n*** Delete File: nope\n*** End Patch\nE")],
  ["codex", "polls", (request, i) => i === 0 ? shell(request, "sleep 1000", {yield_time_ms: 100}) : {tool:"write_stdin", input:{session_id: Number(/session ID (\d+)/.exec(request.results[0])[1]), yield_time_ms: 10}}],
  ["codex", "unknown", () => ({ tool: "NoSuchTool", input: {} })],
  ["codex", "a subagent", (request) => {
    if (!request.text.includes(PROMPT)) return shell(request, "true");
    const [spawned] = request.results;
    return spawned
      ? { tool: "multi_agent_v1.wait_agent", input: { targets: [JSON.parse(spawned).agent_id] } }
      : { tool: "multi_agent_v1.spawn_agent", input: { message: ERRAND } };
  }],
];

test.each(LOOPS)("%s: a loop of %s stops within two calls of the limit", async (agent, _, script) => {
  const run = await startAgent(agent, { task: { budget: { tokens: 400 } }, script });
  expect((await run.ends()).error?.code).toBe("over_budget");
  console.log(agent, _, run.requests.length);
  expect([4, 5, 6]).toContain(run.requests.length);
});

test.each(["codex", "pi"])("%s: a cost budget is refused where the model in its settings has no price", async (agent) => {
  const run = await prepareAgent(agent, { task: { budget: { cost: 1 } }, script: () => say("Done.") });
  const { code, json } = await run.project.run().done;
  expect([code, json.error.code]).toEqual([2, "unenforceable_budget"]);
  expect(json.error.remedy).toContain(`prices: {"${MODELS[agent]}":`);
});
