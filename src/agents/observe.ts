import type { AgentSignal } from "../core/agent-signals.js";
import { messageOf } from "../core/errors.js";
import type { Adapter } from "./adapter.js";
import { watchForDialog } from "./dialog.js";
import { watchFile, watchFolder } from "./files.js";
import { followAttempt, type Knowledge, lastFailure } from "./follow.js";
import type { AgentAttempt } from "./host.js";
import { marksFile } from "./plan.js";

/** An agent's hooks, record and status are written in no fixed order. One is given this long to catch up. */
const LAG_MS = 2000;

/** Since when the agent has been idle in a turn whose end no hook has reported. */
function idleInTurnSinceMs({ status }: Adapter, { session, marks }: Knowledge): number | null {
  const last = marks.at(-1);
  if (last?.kind !== "turn" || !status || !session?.recordFile) return null;
  const sinceMs = status.idleSinceMs(status.folder(session.recordFile), session.sessionId);
  return sinceMs !== null && sinceMs > last.atMs ? sinceMs : null;
}

/**
 * Reports the state that the records have reached, not each line: a runner that joins late must not hear
 * of an interruption that is long over.
 */
export function observeAgent(
  adapter: Adapter,
  attempt: AgentAttempt,
  report: (signal: AgentSignal) => void,
  signal: AbortSignal,
): void {
  const follower = followAttempt(adapter, attempt);
  const starting = new AbortController();
  const reported = new Map<string, string>();
  let watchingRecord = false;
  let lagTimer: NodeJS.Timeout | undefined;

  const reportChange = (news: AgentSignal, turn = 0): void => {
    const state = JSON.stringify([news, turn]);
    if (reported.get(news.kind) === state || (news.kind === "failed" && reported.has("failed"))) return;
    reported.set(news.kind, state);
    report(news);
  };

  const watchRecord = (recordFile: string): void => {
    watchingRecord = true;
    watchFile(recordFile, look, signal);
    if (attempt.interactive && adapter.status) watchFolder(adapter.status.folder(recordFile), look, signal);
    look();
  };

  /** Until that is so, another look is scheduled. */
  const hasSettled = (sinceMs: number): boolean => {
    const leftMs = sinceMs + LAG_MS - Date.now();
    clearTimeout(lagTimer);
    if (leftMs > 0) lagTimer = setTimeout(look, leftMs);
    return leftMs <= 0;
  };

  const lookAtPane = (known: Knowledge): void => {
    const { marks, reading } = known;
    const last = marks.at(-1);
    if (last === undefined || last.kind === "session") return;
    starting.abort();
    const idleSinceMs = idleInTurnSinceMs(adapter, known);
    if (reading.gaveUp || last.kind === "failure") {
      const failure = lastFailure(attempt, known);
      if (failure && (reading.error || hasSettled(last.atMs))) reportChange({ kind: "failed", failure });
    } else if (
      (reading.interruptedAtMs ?? 0) > last.atMs ||
      (idleSinceMs !== null && hasSettled(idleSinceMs))
    ) {
      reportChange({ kind: "interrupted" }, marks.length);
    } else if (reading.askedAtMs !== null) {
      reportChange({ kind: "dialog", reason: `${adapter.title} asks a question.` }, reading.askedAtMs);
      reported.delete("working");
    } else if (reported.has("dialog") && last.kind === "turn") {
      reportChange({ kind: "working" });
    }
  };

  function look(): void {
    if (signal.aborted) return;
    try {
      const known = follower.catchUp();
      const { session, reading } = known;
      if (session?.recordFile && !watchingRecord) {
        watchRecord(session.recordFile);
        return;
      }
      if (session) reportChange({ kind: "session", ...session });
      if (reading.replied) reportChange({ kind: "replied" });
      if (reading.usage) reportChange({ kind: "usage", usage: reading.usage });
      if (attempt.interactive) lookAtPane(known);
    } catch (error) {
      // Thrown from a watcher, it would end the runner. Headless, `conclude` meets the same error.
      const reason = `The records of ${adapter.title} cannot be read (${messageOf(error)}).`;
      if (attempt.interactive) reportChange({ kind: "dialog", reason });
    }
  }

  signal.addEventListener("abort", () => {
    starting.abort();
    clearTimeout(lagTimer);
  });
  watchFile(marksFile(attempt.attemptDir), look, signal);
  look();
  if (!attempt.interactive || signal.aborted) return;
  const reportDialog = (reason: string): void => {
    // The words may be the prompt's own, echoed just after its hook ran.
    look();
    if (!starting.signal.aborted) reportChange({ kind: "dialog", reason });
  };
  watchForDialog(adapter.title, attempt.logFile, reportDialog, starting.signal);
}
