import { expect, test } from "vitest";
import { programOf } from "../../support/agents/install.js";
import { say, shell, usageLimit } from "../../support/agents/model-api.js";
import { count, PROMPT, startAgent } from "../../support/agents/rig.js";

test.each(["gemini", "opencode", "qwen"])(
  "%s mends a failed check, and is followed up, in one conversation",
  async (agent) => {
    const run = await startAgent(agent, {
      files: { complaint: "It is dull.\n" },
      task: { check: "cat complaint; test -e shiny" },
      tasks: { explain: { followUp: "work", prompt: "What was wrong?" } },
      script: (request, index) => (index === 1 ? shell(request, "touch shiny") : say(`Reply ${index}.`)),
    });
    expect(await run.succeeds("explain")).toMatchObject({ result: "Reply 3." });
    const { text } = run.requests[3];
    expect([PROMPT, "It is dull.", "What was wrong?"].map((part) => count(text, part))).toEqual([1, 1, 1]);
    expect(run.requests[3].results).toHaveLength(1);
  },
);

test("the next tier takes over from an ACP agent that has met its limit", async () => {
  const run = await startAgent("opencode", {
    task: { agent: ["opencode", "pi"] },
    team: { recovery: { maxAttempts: 0 } },
    script: () => usageLimit(),
    others: { pi: () => say("Taken over.") },
  });
  expect(await run.succeeds()).toMatchObject({
    result: "Taken over.",
    attempts: [{ agent: "opencode" }, { agent: "pi" }],
  });
});

test("a real agent works with no profile, through `acp` alone", async () => {
  const run = await startAgent("opencode", {
    definition: { extends: undefined, command: undefined, acp: [programOf("opencode"), "acp"] },
    script: (request, index) => (index === 0 ? shell(request, "echo ran > calls") : say("Polished.")),
  });
  expect([(await run.succeeds()).result, run.read("calls")]).toEqual(["Polished.", "ran\n"]);
});
