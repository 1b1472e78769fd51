import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createAgentHost } from "../../src/agents/create-host.js";
import { LIMITS } from "../../src/core/limits.js";
import { LogWriter } from "../../src/journal/log-writer.js";
import { EXIT_OK, fixture, makeAttempt, NO_PROGRESS, promptedAttempt } from "../support/agents/attempt.js";

const host = await createAgentHost();

const EVENT = Buffer.from(`${JSON.stringify({ type: "progress", text: "x".repeat(1_000_000) })}\n`);

/** Writes 140 MB of events and then `end`, as the keeper does. */
function print(file, end) {
  const log = new LogWriter(file, LIMITS.logBytes, () => {});
  for (let megabytes = 0; megabytes < 140; megabytes++) log.write(EVENT);
  log.write(Buffer.from(end));
  log.close();
}

const conclude = (attempt, exit) => host.conclude(attempt, NO_PROGRESS, exit);

test.each(["claude", "codex"])("%s's result is kept after 140 MB of events", async (adapter) => {
  const { attempt } = promptedAttempt(adapter);
  print(attempt.stdoutFile, readFileSync(fixture(adapter, "finished", "stdout")));
  expect(await conclude(attempt, EXIT_OK)).toMatchObject({ result: "There is no rate limit here." });
});

test("any other agent's result is the end of its 140 MB", async () => {
  const attempt = makeAttempt();
  print(attempt.stdoutFile, "The end.\n");
  expect((await conclude(attempt, EXIT_OK)).result.slice(-10)).toBe("}\nThe end.");
});

test.each(["pi", "command"])("%s's last words are read after 140 MB", async (adapter) => {
  const attempt = makeAttempt({ definition: { adapter } });
  print(attempt.logFile, "Not logged in\n");
  expect((await conclude(attempt, { exitCode: 1, signal: null })).failure.errorClass).toBe("auth");
});
