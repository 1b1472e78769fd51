import { describe, expect, test } from "vitest";
import { cutShort, refuse, say, shell } from "../../support/agents/model-api.js";
import { AGENTS, BOTH_SURFACES, count, PROMPT, startAgent } from "../../support/agents/rig.js";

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

  test.each(BOTH_SURFACES)("a cut stream is resumed, then left to the next agent (%s)", async (surface) => {
    const next = agent === "claude" ? "codex" : "claude";
    const run = await startAgent(agent, {
      surface,
      team: { recovery: { maxAttempts: 1, backoff: ["100ms"] } },
      task: { agent: [agent, next] },
      script: (request, index) => (index === 0 ? shell(request, "true") : cutShort()),
      others: { [next]: () => say("Taken over.") },
    });
    const { result, attempts } = await run.succeeds();
    const cut = { agent, errorClass: "server_error", sessionId: attempts[0].sessionId };
    expect({ result, attempts }).toMatchObject({
      result: "Taken over.",
      attempts: [cut, cut, { agent: next }],
    });
  });

  test("a spent plan is a usage limit, though its status says bad request", async () => {
    const run = await startAgent(agent, { script: () => refuse(400, "Insufficient credit.") });
    expect((await run.ends()).attempts).toMatchObject([{ errorClass: "usage_limit" }]);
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
