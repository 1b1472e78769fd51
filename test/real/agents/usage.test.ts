import { expect, test } from "vitest";
import { say } from "../../support/agents/model-api.js";
import { teamOf } from "../../support/agents/own-hooks.js";
import { AGENTS, BOTH_SURFACES, PROMPT, prepareAgent, startAgent } from "../../support/agents/rig.js";

test.each(AGENTS)("%s: follow-ups in runs of their own each count their own usage", async (agent) => {
  const run = await prepareAgent(agent, { script: () => say("Noted.") });
  const team = teamOf(run);
  const usages = [];
  // The last one follows a task whose conversation has since been continued by others.
  for (const followUp of [undefined, "r1/work", "r2/work", "r3/work", "r1/work"]) {
    const tasks = { work: { ...(followUp ? { followUp } : { agent }), prompt: PROMPT } };
    run.project.write("team.yaml", JSON.stringify({ ...team, tasks }));
    const { tasks: ended } = (await run.cli("run", "--json", "--run-id", `r${usages.length + 1}`)).json;
    usages.push({ ...ended[0].usage, costUsd: ended[0].usage.costUsd?.toFixed(8) });
  }
  expect(usages[0]).toMatchObject({ inputTokens: 100, outputTokens: 7 });
  expect(usages).toEqual(usages.map(() => usages[0]));
});

const ERRAND = "Look around.";

const DELEGATE = {
  claude: ({ results }) =>
    results.length === 0 && {
      tool: "Agent",
      input: { description: "Look", prompt: ERRAND, subagent_type: "general-purpose" },
    },
  codex: ({ results }) =>
    results.length === 0
      ? { tool: "multi_agent_v1.spawn_agent", input: { message: ERRAND } }
      : results.length === 1 && {
          tool: "multi_agent_v1.wait_agent",
          input: { targets: [JSON.parse(results[0]).agent_id] },
        },
};

test.each(Object.keys(DELEGATE).flatMap((agent) => BOTH_SURFACES.map((surface) => [agent, surface])))(
  "%s's subagents count, for the task that started them only (%s)",
  async (agent, surface) => {
    const run = await startAgent(agent, {
      surface,
      tasks: { next: { followUp: "work", prompt: "Go on." } },
      script: (request) => (request.text.includes(PROMPT) && DELEGATE[agent](request)) || say("Seen."),
    });
    const [first, second] = [await run.succeeds(), await run.succeeds("next")];
    expect(run.requests.filter(({ text }) => !text.includes(PROMPT))).toHaveLength(1);
    const replies = run.requests.length - 1;
    expect(first.usage).toMatchObject({ inputTokens: 100 * replies, outputTokens: 7 * replies });
    expect(second.usage).toMatchObject({ inputTokens: 100, outputTokens: 7 });
  },
);
