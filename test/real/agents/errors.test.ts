import { describe, expect, test } from "vitest";
import { refuse, say, shell, usageLimit } from "../../support/agents/model-api.js";
import { AGENTS, BOTH_SURFACES, count, PROMPT, startAgent } from "../../support/agents/rig.js";

const inAnHour = () => Math.floor(Date.now() / 1000) + 3600;

describe.each(AGENTS)("%s", (agent) => {
  test.each(BOTH_SURFACES)("a 429 recovers in the same session (%s)", async (surface) => {
    const run = await startAgent(agent, {
      surface,
      team: { recovery: { backoff: ["100ms"] } },
      script(request, index) {
        if (index === 0) return shell(request, "echo ran >> calls");
        return run.events("recovery.started").length > 0 ? say("Recovered.") : refuse(429);
      },
    });
    const { result, attempts } = await run.succeeds();
    expect(result).toBe("Recovered.");
    expect(attempts).toMatchObject([{ outcome: "failed" }, { sessionId: attempts[0].sessionId }]);
    expect(run.events("recovery.scheduled")).toMatchObject([{ data: { errorClass: "rate_limit" } }]);
    expect(run.requests.at(-1).results).toHaveLength(1);
    expect(count(run.requests.at(-1).text, PROMPT)).toBe(1);
    expect(run.read("calls")).toBe("ran\n");
  });

  test.each(BOTH_SURFACES)("a 404 is never retried, whatever the exit code (%s)", async (surface) => {
    const run = await startAgent(agent, {
      surface,
      task: { retries: 2 },
      script: () => refuse(404, "No such model."),
    });
    expect(await run.ends()).toMatchObject({
      status: "needs_attention",
      error: { code: "invalid_request", message: expect.stringMatching(/model/) },
      attempts: [{ outcome: "failed" }],
    });
  });

  test("a wrong key needs attention, and the pasted remedy finishes the task", async () => {
    const run = await startAgent(agent, {
      task: { retries: 2 },
      script: () => (run.events("task.retried").length > 0 ? say("In.") : refuse(401, "Unknown key.")),
    });
    const task = await run.ends();
    expect(task).toMatchObject({ status: "needs_attention", error: { code: "auth" }, attempts: [{}] });
    expect((await run.foreground.done).code).toBe(2);
    await run.cli(...task.error.remedy.split(" ").slice(1));
    expect((await run.succeeds()).result).toBe("In.");
    expect(count(run.requests.at(-1).text, PROMPT)).toBe(1);
  });
});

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
    script: () => usageLimit(inAnHour()),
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
