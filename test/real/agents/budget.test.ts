import { expect, test } from "vitest";
import { say, shell } from "../../support/agents/model-api.js";
import { AGENTS, PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";
import { alive, kill } from "../../support/project.js";

// Each reply of the scripted model comes at once, and uses 100 tokens of input and 7 of output.

const MODELS = { claude: "claude-sonnet-4-5", codex: "scripted-model", pi: "m", oldPi: "m" };

/** The words of a remedy, after `paneward`. */
const wordsOf = ({ error }) => error.remedy.split(" ").slice(1);

/** Kills the runner at the agent's first call, and waits until the agent has been ended all the same. */
async function runWithoutRunner(agent, options, reply) {
  const run = await prepareAgent(agent, {
    ...options,
    async script(request, index) {
      if (index === 0) await kill(run.events("runner.started")[0].data.pid);
      return reply(request);
    },
  });
  await run.cli("run", "--detach", "--run-id", "r1");
  await run.event("worker.ended");
  expect(alive(run.events("worker.started")[0].data.pid)).toBe(false);
  expect(run.events("runner.started")).toHaveLength(1);
  return run;
}

test.each(AGENTS)(
  "%s: a run's cost budget stops it, and its remedy goes on in the conversation",
  async (agent) => {
    let mayFinish = false;
    const run = await startAgent(agent, {
      // Ten cents a reply.
      team: {
        concurrency: 1,
        budget: { cost: 0.25 },
        prices: { [MODELS[agent]]: { input: 1000, output: 0 } },
      },
      definition: { model: MODELS[agent] },
      tasks: { later: { agent, prompt: "Sweep the deck." }, command: "true" },
      script: (request, index) => (mayFinish ? say("Done.") : shell(request, `echo step-${index}`)),
    });
    const { code, json: stopped } = await run.foreground.done;
    const outcomes = stopped.tasks.map(({ status, error, attempts }) => [
      status,
      error?.code,
      attempts.length,
    ]);
    expect(outcomes).toEqual([
      ["needs_attention", "over_budget", 1],
      ["needs_attention", "over_budget", 0],
      ["succeeded", undefined, 1],
    ]);
    expect(code).toBe(2);
    const calls = run.requests.length;
    expect([3, 4]).toContain(calls);
    expect(stopped.usage).toMatchObject({ inputTokens: 100 * calls, estimated: true });
    expect(stopped.usage.costUsd).toBeCloseTo(0.1 * calls);

    mayFinish = true;
    const { json: ended } = await run.cli(...wordsOf(stopped.tasks[0]), "--json");
    expect(ended.tasks.map(({ result }) => result)).toEqual(["Done.", "Done.", null]);
    expect(run.requests[calls].results.join()).toContain("step-1");
    expect(ended.budget.used.cost).toBeCloseTo(0.1 * (calls + 2));
  },
);

test.each(AGENTS)("%s: in a pane, a task's budget stops it while no runner is alive", async (agent) => {
  const run = await runWithoutRunner(
    agent,
    { surface: "tmux", task: { budget: { tokens: 300 } } },
    (request) =>
      // Without a runner no call can be approved, and pi's shell tool needs that.
      request.tools.includes("read")
        ? { tool: "read", input: { path: "team.yaml" } }
        : shell(request, "true"),
  );
  expect([3, 4]).toContain(run.requests.length);
  const { tasks } = (await run.project.cli(["resume", "--json"])).json;
  expect(tasks[0]).toMatchObject({
    error: { code: "over_budget" },
    usage: { inputTokens: 100 * run.requests.length },
  });
  // Claude Code's own model is priced from the list.
  if (agent === "claude")
    expect(tasks[0].usage).toMatchObject({ costUsd: expect.any(Number), estimated: true });
});

const ERRAND = "Look around.";

const LOOPS = [
  ["claude", "malformed calls", () => ({ tool: "NoSuchTool", input: {} })],
  [
    "claude",
    "a subagent",
    (request) =>
      request.text.includes(PROMPT)
        ? { tool: "Agent", input: { description: "Look", prompt: ERRAND, subagent_type: "general-purpose" } }
        : shell(request, "true"),
  ],
  [
    "codex",
    "failing patches",
    (request) =>
      shell(request, "apply_patch <<'E'\n*** Begin Patch\n*** Delete File: gone\n*** End Patch\nE"),
  ],
  [
    "codex",
    "polls, which run no hook",
    (request) => {
      const [, id] = /session ID (\d+)/.exec(request.results[0] ?? "") ?? [];
      return id
        ? { tool: "write_stdin", input: { session_id: Number(id) } }
        : shell(request, "sleep 1000", { yield_time_ms: 100 });
    },
  ],
  [
    "codex",
    "a subagent",
    (request) => {
      if (!request.text.includes(PROMPT)) return shell(request, "true");
      const [spawned] = request.results;
      return spawned
        ? { tool: "multi_agent_v1.wait_agent", input: { targets: [JSON.parse(spawned).agent_id] } }
        : { tool: "multi_agent_v1.spawn_agent", input: { message: ERRAND } };
    },
  ],
];

test.each(LOOPS)(
  "%s: with no runner, a loop of %s stops within two calls of the limit",
  async (agent, what, reply) => {
    // A subagent's loop begins after its parent's calls.
    const allowed = what === "a subagent" ? 4 : 1;
    const run = await runWithoutRunner(agent, { task: { budget: { tokens: 107 * allowed } } }, reply);
    expect(run.events("worker.completed")[0].data.error.code).toBe("over_budget");
    expect(run.requests.length - allowed).toBeOneOf([0, 1, 2]);
  },
);

test.each(["codex", "pi"])(
  "%s: a cost budget is refused where the model in its settings has no price",
  async (agent) => {
    const run = await prepareAgent(agent, { task: { budget: { cost: 1 } }, script: () => say("Done.") });
    const { code, json } = await run.project.run().done;
    expect([code, json.error.code]).toEqual([3, "unenforceable_budget"]);
    expect(json.error.remedy).toContain(`prices: {"${MODELS[agent]}":`);
  },
);
