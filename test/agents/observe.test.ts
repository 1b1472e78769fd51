import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAgentHost } from "../../src/agents/create-host.js";
import { addMark } from "../../src/agents/plan.js";
import { makeAttempt, NO_PROGRESS, promptedAttempt } from "../support/agents/attempt.js";
import { until } from "../support/until.js";

const host = await createAgentHost();

function observe(attempt) {
  const signals = [];
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  host.observe(
    attempt,
    () => NO_PROGRESS,
    (signal) => signals.push(signal),
    stop.signal,
  );
  const heard = (kind) => until(`${kind} is reported`, () => signals.find((signal) => signal.kind === kind));
  return { kinds: () => signals.map(({ kind }) => kind), heard };
}

test.each(["claude", "codex", "pi"])(
  "%s: a record in a folder that is made later is followed",
  async (adapter) => {
    const { attempt, session, replay } = promptedAttempt(adapter);
    const { heard } = observe(attempt);
    expect(await heard("session")).toEqual({ kind: "session", ...session });
    replay("finished");
    await heard("replied");
    expect((await heard("usage")).usage.inputTokens).toBeGreaterThan(0);
  },
);

test.each(["claude", "pi"])(
  "%s: an error in a pane counts once a hook says it has given up",
  async (adapter) => {
    const { attempt, mark, replay } = promptedAttempt(adapter, { interactive: true });
    replay("usage-limit");
    const { kinds, heard } = observe(attempt);
    expect(kinds()).toEqual(["session"]);
    mark("failure");
    expect((await heard("failed")).failure.errorClass).toBe("usage_limit");
  },
);

test("a failure that never reaches the record is reported in the hook's words", async () => {
  const definition = { errors: { auth: ["seat removed"] } };
  const { attempt, mark } = promptedAttempt("claude", { interactive: true, definition });
  mark("failure", { message: "Seat removed." });
  expect((await observe(attempt).heard("failed")).failure).toMatchObject({ errorClass: "auth" });
});

test("Codex's failure in a pane needs no hook", async () => {
  const { attempt, replay } = promptedAttempt("codex", { interactive: true });
  const { heard } = observe(attempt);
  replay("rate-limit");
  expect((await heard("failed")).failure.errorClass).toBe("rate_limit");
});

test("a runner that joins late hears of an interruption only while it lasts", () => {
  const { attempt, session, replay } = promptedAttempt("codex", { interactive: true });
  replay("finished");
  const abortAt = (timestamp) =>
    appendFileSync(
      session.recordFile,
      `${JSON.stringify({ timestamp, type: "event_msg", payload: { type: "turn_aborted" } })}\n`,
    );
  abortAt(new Date(0));
  expect(observe(attempt).kinds()).not.toContain("interrupted");
  abortAt(new Date(Date.now() + 1));
  expect(observe(attempt).kinds()).toContain("interrupted");
});

function goIdle(attempt) {
  const folder = join(attempt.env.HOME, "sessions");
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, "7.json"),
    JSON.stringify({ sessionId: "s1", status: "idle", statusUpdatedAt: Date.now() + 1 }),
  );
}

test("Claude Code going idle in the middle of a turn is an interruption", async () => {
  const { attempt } = promptedAttempt("claude", { interactive: true });
  const { heard } = observe(attempt);
  goIdle(attempt);
  expect(await heard("interrupted")).toEqual({ kind: "interrupted" });
});

const ANSWER = { text: "Done.", backgroundTasks: 0 };

test.each([
  { record: [{ type: "system", subtype: "turn_duration" }], ends: true },
  { record: [{ type: "user" }, { type: "system", subtype: "stop_hook_summary" }], ends: false },
  { record: [{ type: "assistant" }, { type: "system", subtype: "turn_duration" }], ends: false },
  {
    record: [
      { type: "assistant", error: "server_error" },
      { type: "system", subtype: "turn_duration" },
    ],
    ends: false,
  },
])("after Claude Code's answer, $record ends the turn: $ends", ({ record, ends }) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { attempt, session, mark } = promptedAttempt("claude", { interactive: true });
  mkdirSync(join(session.recordFile, ".."), { recursive: true });
  mark("stop", { answer: ANSWER });
  const timestamp = new Date(Date.now() + 1);
  for (const entry of record)
    appendFileSync(session.recordFile, `${JSON.stringify({ ...entry, timestamp })}\n`);
  const { kinds } = observe(attempt);
  vi.advanceTimersByTime(10_000);
  expect(kinds().includes("turn-ended")).toBe(ends);
});

test("with no transcript, Claude Code's going idle confirms its answer", async () => {
  const { attempt, mark } = promptedAttempt("claude", { interactive: true });
  mark("stop", { answer: ANSWER });
  const { heard } = observe(attempt);
  goIdle(attempt);
  expect(await heard("turn-ended")).toMatchObject(ANSWER);
});

test("a trust dialog is reported with its reason, and is over at the first prompt", async () => {
  const attempt = makeAttempt({ definition: { adapter: "claude" }, interactive: true });
  const { heard } = observe(attempt);
  writeFileSync(attempt.logFile, "\x1b[1mTrust\x1b[1Cthis\x1b[1Cfolder?\x1b[0m");
  expect((await heard("dialog")).reason).toBe("Claude Code asks whether to trust this folder.");
  addMark(attempt.attemptDir, { kind: "turn", session: { sessionId: "s1", recordFile: null } });
  await heard("working");
});

test("a prompt that reads like a dialog is none", () => {
  const { attempt } = promptedAttempt("claude", { interactive: true });
  writeFileSync(attempt.logFile, "Trust this folder?");
  expect(observe(attempt).kinds()).toEqual(["session"]);
});

test.each([
  ["Choose the text style", "Claude Code is at its first-run questions."],
  ["Select login method:", "Claude Code asks for a login."],
  ["Something new", "Claude Code has not taken its prompt, and may be at a dialog."],
])("a start that stays at %j is reported", async (screen, reason) => {
  const attempt = makeAttempt({ definition: { adapter: "claude" }, interactive: true });
  writeFileSync(attempt.logFile, screen);
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { heard } = observe(attempt);
  vi.advanceTimersByTime(30_000);
  vi.useRealTimers();
  expect((await heard("dialog")).reason).toBe(reason);
});
