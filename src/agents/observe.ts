import type { AgentSignal } from "../core/agent-signals.js";
import { messageOf } from "../core/errors.js";
import type { Adapter } from "./adapter.js";
import { watchForDialog } from "./dialog.js";
import { watchFile, watchFolder } from "./files.js";
import { followAttempt, type Knowledge, lastFailure } from "./follow.js";
import type { AgentAttempt } from "./host.js";
import { marksFile } from "./plan.js";

/** A hook can report a failure before the record, which has the details, is written. */
const RECORD_LAG_MS = 2000;

function wasInterrupted(adapter: Adapter, { session, marks, reading }: Knowledge): boolean {
  const last = marks.at(-1);
  if (last === undefined || last.kind === "session") return false;
  if ((reading.interruptedAtMs ?? 0) > last.atMs) return true;
  if (last.kind !== "turn" || !adapter.status || !session?.recordFile) return false;
  return (
    (adapter.status.idleSinceMs(adapter.status.folder(session.recordFile), session.sessionId) ?? 0) >
    last.atMs
  );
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

  const lookAtPane = (known: Knowledge): void => {
    const { marks, reading } = known;
    const last = marks.at(-1);
    if (marks.some(({ kind }) => kind === "turn")) starting.abort();
    if (reading.gaveUp || last?.kind === "failure") {
      const failure = lastFailure(attempt, known);
      const lagMs = reading.error ? 0 : (last?.atMs ?? 0) + RECORD_LAG_MS - Date.now();
      clearTimeout(lagTimer);
      if (lagMs > 0) lagTimer = setTimeout(look, lagMs);
      else if (failure) reportChange({ kind: "failed", failure });
    } else if (wasInterrupted(adapter, known)) {
      // The turn's own Stop may have come between reading the marks and reading the status.
      const turn = marks.length;
      if (follower.catchUp().marks.length === turn) reportChange({ kind: "interrupted" }, turn);
    } else if (reading.askedAtMs !== null) {
      reportChange({ kind: "dialog", reason: `${adapter.title} asks a question` }, reading.askedAtMs);
      reported.delete("working");
    } else if (reported.has("dialog") && last?.kind === "turn") {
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
      const reason = `The records of ${adapter.title} cannot be read (${messageOf(error)})`;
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
