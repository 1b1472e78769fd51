import { expect, test } from "vitest";
import { say } from "../../support/agents/model-api.js";
import { startAgent } from "../../support/agents/rig.js";

test.each(["claude", "codex"])("%s asks for its own model, unless the task names one", async (agent) => {
  const run = await startAgent(agent, {
    definition: { model: "the-agents" },
    tasks: { named: { agent, prompt: "Again.", model: "the-tasks" } },
    script: ({ body }) => say(body.model),
  });
  expect((await run.succeeds()).result).toBe("the-agents");
  expect((await run.succeeds("named")).result).toBe("the-tasks");
});
