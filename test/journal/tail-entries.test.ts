import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tailEntries } from "../../src/journal/tail.js";
import { makeAttempt } from "../support/agents/attempt.js";

test("a line that arrives in pieces, cut inside a character, is read once and whole", () => {
  const { logFile } = makeAttempt();
  const entries = [];
  const drain = tailEntries(logFile, 0, (entry) => entries.push(entry));
  const text = "é".repeat(300_000);
  const bytes = Buffer.from(`not JSON\n${JSON.stringify({ text })}\n`);
  drain();
  for (const piece of [bytes.subarray(0, 19), bytes.subarray(19, -1), bytes.subarray(-1)]) {
    expect(entries).toEqual([]);
    appendFileSync(logFile, piece);
    drain();
  }
  drain();
  expect(entries).toEqual([{ text }]);
});
