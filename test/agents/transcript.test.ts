import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addMark, writePlan } from "../../src/agents/plan.js";
import { keepTranscript, openTranscript } from "../../src/agents/transcript.js";
import { attemptFile } from "../../src/journal/layout.js";
import { makeAttempt } from "../support/agents/attempt.js";

const line = (content, atMs) =>
  `${JSON.stringify({ type: "user", message: { content }, timestamp: new Date(atMs).toISOString() })}\n`;

test("an attempt's part runs from its offset to its end, through each of its sessions, and is kept", () => {
  const { runDir, cwd } = makeAttempt();
  const attempt = { taskId: "a", attempt: 2, stage: { is: "ended", remains: { atMs: 2000 } } };
  const attemptDir = attemptFile(runDir, attempt, "agent");
  mkdirSync(attemptDir, { recursive: true });
  const [first, second] = [join(cwd, "first.jsonl"), join(cwd, "second.jsonl")];
  const earlier = line("Earlier.", 500);
  const own = line("Own.", 1000);
  appendFileSync(first, earlier + own + line("Back.", 1800) + line("Later.", 2500));
  appendFileSync(second, line("Afresh.", 1500));
  writePlan(attemptDir, { adapter: "claude", interactive: true, recordOffset: earlier.length });
  for (const [recordFile, recordOffset] of [[first], [second, 0], [first, (earlier + own).length]]) {
    addMark(attemptDir, { kind: "session", session: { recordFile }, recordOffset });
    addMark(attemptDir, { kind: "turn", session: { recordFile } });
  }
  const said = () => {
    const texts = [];
    openTranscript(runDir, attempt, (entry) => texts.push(entry.message.content)).catchUp();
    return texts;
  };

  expect(said()).toEqual(["Own.", "Afresh.", "Back."]);
  keepTranscript(runDir, attempt);
  rmSync(cwd, { recursive: true });
  // A later runner may collect the attempt again.
  keepTranscript(runDir, attempt);
  expect(said()).toEqual(["Own.", "Afresh.", "Back."]);
});
