import { expect, test } from "vitest";
import { say } from "../../support/agents/model-api.js";
import { prepareAgent } from "../../support/agents/rig.js";

test.for([
  {
    agent: "claude",
    reason: "asks whether to use an API key",
    env: { CLAUDE_CODE_OAUTH_TOKEN: "", ANTHROPIC_API_KEY: "made-up-key" },
  },
  {
    agent: "codex",
    reason: "asks for a login",
    edit: [".codex/config.toml", 'env_key = "SCRIPTED_KEY"', "requires_openai_auth = true"],
  },
])("$agent is waiting when it $reason, with its prompt unsent", async ({ agent, reason, edit, env }) => {
  const run = await prepareAgent(agent, {
    surface: "tmux",
    env,
    script: () => say("Hi."),
  });
  if (edit) {
    const [file, from, to] = edit;
    run.project.write(`../home/${file}`, run.read(`../home/${file}`).replace(from, to));
  }
  const foreground = run.project.run();
  await run.until(`it ${reason}`, () =>
    run.events("agent.blocked").some(({ data }) => data.reason.includes(reason)),
  );
  expect((await run.waitsAfter("agent.blocked")).message).toMatch(new RegExp(`${reason}.*pane %\\d`));
  await run.cli("cancel");
  await foreground;
  expect(run.requests).toEqual([]);
});
