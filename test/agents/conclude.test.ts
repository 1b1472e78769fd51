import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createAgentHost } from "../../src/agents/create-host.js";
import { EXIT_OK, fixture, makeAttempt, NO_PROGRESS, promptedAttempt } from "../support/agents/attempt.js";

const host = await createAgentHost();

const EXIT_1 = { exitCode: 1, signal: null };
const conclude = (attempt, exit, progress = NO_PROGRESS) => host.conclude(attempt, progress, exit);

describe.each(["claude", "codex", "pi"])("%s", (adapter) => {
  test("a finished turn is a success, though it mentions a rate limit", async () => {
    const { attempt, session, replay } = promptedAttempt(adapter);
    replay("finished");
    expect(await conclude(attempt, EXIT_OK)).toMatchObject({
      failure: null,
      result: "There is no rate limit here.",
      usage: { inputTokens: 200, outputTokens: 14 },
      session,
    });
  });

  test.each([
    ["rate-limit", "rate_limit"],
    ["usage-limit", "usage_limit"],
    ["unknown-model", "invalid_request"],
  ])("%s is a failure of class %s, even with exit code 0", async (scenario, errorClass) => {
    const { attempt, replay } = promptedAttempt(adapter);
    replay(scenario);
    expect(await conclude(attempt, EXIT_OK)).toMatchObject({ failure: { errorClass }, result: null });
  });

  test("a crash is not classified by what the conversation says", async () => {
    const { attempt, replay } = promptedAttempt(adapter);
    replay("finished");
    const { failure } = await conclude(attempt, { exitCode: null, signal: "SIGSEGV" });
    expect(failure).toMatchObject({ errorClass: null, message: "worker was ended by SIGSEGV." });
  });

  test("an earlier attempt's error does not count", async () => {
    const recordOffset = readFileSync(fixture(adapter, "rate-limit", "record")).length;
    const { attempt, replay } = promptedAttempt(adapter, { recordOffset, interactive: true });
    replay("rate-limit");
    expect((await conclude(attempt, EXIT_1)).failure.errorClass).toBeNull();
  });

  test("a person who exits before the turn's hook has run still gets the answer", async () => {
    const { attempt, replay } = promptedAttempt(adapter, { interactive: true });
    replay("finished");
    const progress = { ...NO_PROGRESS, lastAnswer: "An earlier answer." };
    expect(await conclude({ ...attempt, attended: "prompted" }, EXIT_OK, progress)).toMatchObject({
      failure: null,
      result: "There is no rate limit here.",
    });
  });

  test("in a pane, an exit is a success only after a finished turn", async () => {
    const { attempt } = promptedAttempt(adapter, { interactive: true });
    expect(await conclude(attempt, EXIT_OK, { session: null, finalText: "Done." })).toMatchObject({
      failure: null,
      result: "Done.",
    });
    expect((await conclude(attempt, EXIT_OK)).failure.message).toMatch(/before it finished a turn/);
  });

  test("a UI that exits before its prompt is quoted in words, however it drew them", async () => {
    const attempt = makeAttempt({ definition: { adapter }, interactive: true });
    const tidyingUp = "\x1b[>0q\x1b[?2026$p\x1b_Gi=31;AAAA\x1b\\\x1b[>4m\x1b(B\x0f\x1b7";
    writeFileSync(attempt.logFile, `\x1b[2GUnable\x1b[9Gto\x1b[1Cconnect\r\r\n${tidyingUp}`);
    expect((await conclude(attempt, EXIT_1)).failure.message).toMatch(/code 1: Unable to connect$/);
  });

  test.each([true, false])(
    "a rejected flag names the versions tried (in a pane: %s)",
    async (interactive) => {
      const attempt = makeAttempt({ definition: { adapter }, interactive });
      writeFileSync(attempt.logFile, "\x1b[31merror: unknown option '--settings'\x1b[0m\r\n");
      const { failure } = await conclude(attempt, EXIT_1);
      expect(failure.message).toMatch(
        /rejected a flag \(error: unknown option '--settings'\).*tried with .* \d+\.\d+/,
      );
    },
  );
});

test.each([
  ["claude", { type: "cost-state", totalCostUSD: 0.0005 }, { costUsd: expect.closeTo(0.00004, 7) }],
  [
    "codex",
    { type: "event_msg", payload: { info: { total_token_usage: { input_tokens: 150, output_tokens: 4 } } } },
    { inputTokens: 50, outputTokens: 10 },
  ],
])(
  "%s's totals for the session lose what its record had before the attempt",
  async (adapter, entry, usage) => {
    const earlier = `${JSON.stringify(entry)}\n`;
    const { attempt, session, replay } = promptedAttempt(adapter, { recordOffset: earlier.length });
    replay("finished");
    writeFileSync(session.recordFile, earlier + readFileSync(session.recordFile, "utf8"));
    expect((await conclude(attempt, EXIT_OK)).usage).toMatchObject(usage);
  },
);

test("headless, an exit before a scheduled wake-up is no success", async () => {
  const { attempt, mark, replay } = promptedAttempt("claude");
  replay("finished");
  mark("stop", { wakesUp: true });
  expect((await conclude(attempt, EXIT_OK)).failure.message).toMatch(/exited before a wake-up/);
});

test("a usage limit's reset is read from Claude Code's record and from Codex's words", async () => {
  const [claude, codex] = ["claude", "codex"].map((adapter) => promptedAttempt(adapter));
  for (const { replay } of [claude, codex]) replay("usage-limit");
  const error = { message: "Try again at Jan 3rd, 2031 2:05 PM.", codex_error_info: "usage_limit_exceeded" };
  const line = { type: "event_msg", payload: { type: "task_complete", error } };
  appendFileSync(codex.session.recordFile, `${JSON.stringify(line)}\n`);
  expect((await conclude(claude.attempt, EXIT_1)).failure.retryAtMs).toBe(1_798_199_999_000);
  expect((await conclude(codex.attempt, EXIT_1)).failure.retryAtMs).toBe(
    new Date(2031, 0, 3, 14, 6).getTime(),
  );
});
