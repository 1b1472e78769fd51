import { describe, expect, test } from "vitest";
import { inAnHour, refuse, say, usageLimit } from "../../support/agents/model-api.js";
import { BOTH_SURFACES, PROMPT, startAgent } from "../../support/agents/rig.js";

describe.each(["claude", "codex", "pi"])("%s", (agent) => {
  test.each(BOTH_SURFACES)(
    "with no other tier, a usage limit's reset is waited for (%s)",
    async (surface) => {
      const resetsAt = inAnHour();
      const run = await startAgent(agent, { surface, script: () => usageLimit(resetsAt) });
      await run.waitsAfter("recovery.scheduled");
      const [{ data }] = run.events("recovery.scheduled");
      expect(data.errorClass).toBe("usage_limit");
      // Codex gives the time to the minute.
      expect(data.dueAtMs).toBeGreaterThanOrEqual(resetsAt * 1000);
      expect(data.dueAtMs).toBeLessThanOrEqual((resetsAt + 60) * 1000);
    },
  );
});

// Claude Code keeps a retry-after to itself, and Codex waits it out.
test.each(BOTH_SURFACES)("a long retry-after that pi meets is honoured (%s)", async (surface) => {
  const earliestMs = Date.now() + 3_600_000;
  const run = await startAgent("pi", {
    surface,
    script: () => refuse(429, "Slow down.", { "retry-after": "3600" }),
  });
  const { data } = await run.event("recovery.scheduled");
  expect(data.errorClass).toBe("rate_limit");
  expect(data.dueAtMs).toBeGreaterThanOrEqual(earliestMs);
});

test.each([
  ["claude", "codex", "tmux"],
  ["codex", "pi", "tmux"],
  ["pi", "claude", "tmux"],
  ["claude", "pi", "headless"],
  ["codex", "claude", "headless"],
  ["pi", "codex", "headless"],
])("a usage limit on %s finishes on %s (%s)", async (agent, next, surface) => {
  const run = await startAgent(agent, {
    surface,
    task: { agent: [agent, next] },
    script: () => usageLimit(),
    others: {
      [next]: ({ text }) =>
        say(text.includes(PROMPT) && text.includes("usage_limit") ? "Taken over." : "Lost."),
    },
  });
  expect(await run.succeeds()).toMatchObject({
    result: "Taken over.",
    attempts: [
      { agent, outcome: "failed" },
      { agent: next, outcome: "succeeded" },
    ],
  });
  expect(run.events("recovery.scheduled")).toEqual([]);
});

test.each(["claude", "codex", "pi"])(
  "ten tasks of %s outlast an outage, one canary at a time",
  async (agent) => {
    const ids = Array.from({ length: 9 }, (_, index) => `task${index}`);
    const run = await startAgent(agent, {
      tasks: Object.fromEntries(ids.map((id) => [id, { agent, prompt: PROMPT }])),
      team: { concurrency: 3, recovery: { backoff: ["1s"], cooldown: "1s" } },
      // The first cool-down's canary fails, and the second's gets through.
      script: () => (run.events("backpressure.started").length < 2 ? refuse(503) : say("Through.")),
    });
    for (const id of ["work", ...ids]) await run.succeeds(id);
    const types = run.events().map(({ type }) => type);
    const outage = types.slice(
      types.indexOf("backpressure.started"),
      types.indexOf("backpressure.released") + 1,
    );
    expect(outage.filter((type) => /^backpressure|^task\.started/.test(type))).toEqual([
      ...["backpressure.started", "task.started"],
      ...["backpressure.started", "task.started"],
      "backpressure.released",
    ]);
  },
);
