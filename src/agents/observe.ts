import type { AgentSignal } from "../core/agent-signals.js";
import { messageOf } from "../core/errors.js";
import type { Adapter } from "./adapter.js";
import { watchForDialog } from "./dialog.js";
import { followAttempt, haltOf, type Knowledge, lastFailure, watchRecords } from "./follow.js";
import type { AgentAttempt } from "./host.js";
import type { Pricing } from "./prices/pricing.js";
import { idleSinceMs, LAG_MS, turnEndOf } from "./turn-end.js";

/**
 * Reports the state that the records have reached, not each line: a runner that joins late must not hear
 * of an interruption that is long over.
 */
export function observeAgent(
  adapter: Adapter,
  attempt: AgentAttempt,
  pricing: Pricing,
  report: (signal: AgentSignal) => void,
  signal: AbortSignal,
): void {
  const follower = followAttempt(adapter, attempt.attemptDir);
  const starting = new AbortController();
  const reported = new Map<string, string>();
  let watchedRecord: string | null = null;
  let failedAt: number | undefined;
  let haltSeenAtMs: number | null = null;
  let lagTimer: NodeJS.Timeout | undefined;

  const reportChange = (news: AgentSignal, turn = 0): void => {
    const state = JSON.stringify([news, turn]);
    if (reported.get(news.kind) === state || (news.kind === "failed" && failedAt === turn)) return;
    if (news.kind === "failed") failedAt = turn;
    reported.set(news.kind, state);
    report(news);
  };

  /** Whether `atMs` has come. If not, another look is scheduled for that time. */
  const hasCome = (atMs: number): boolean => {
    const leftMs = atMs - Date.now();
    clearTimeout(lagTimer);
    if (leftMs > 0) lagTimer = setTimeout(look, leftMs);
    return leftMs <= 0;
  };

  const lookAtPane = (known: Knowledge): void => {
    const { marks, reading } = known;
    const last = marks.at(-1);
    if (last === undefined || (last.kind === "session" && reading.halted === null)) return;
    starting.abort();
    const idleInTurnMs = last.kind === "turn" ? idleSinceMs(adapter, known) : null;
    if (reading.gaveUp || last.kind === "failure") {
      const failure = lastFailure(attempt, known);
      if (failure && (reading.error || hasCome(last.atMs + LAG_MS)))
        reportChange(
          { kind: "failed", failure },
          marks.findLastIndex(({ kind }) => kind === "turn"),
        );
    } else if (reading.halted !== null) {
      // paneward's own prompt hook runs beside the hook that refuses. Wait, so that its "working" is reported first.
      if (!hasCome(Math.max(last.atMs, haltSeenAtMs ?? 0) + LAG_MS)) return;
      reportChange({ kind: "dialog", reason: haltOf(adapter, attempt, known) ?? "" }, marks.length);
      reported.delete("working");
    } else if (
      (reading.interruptedAtMs ?? 0) > last.atMs ||
      (idleInTurnMs !== null && hasCome(idleInTurnMs + LAG_MS))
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
      if (session?.recordFile && session.recordFile !== watchedRecord) {
        watchedRecord = session.recordFile;
        watchOwnRecord(session.recordFile, attempt.interactive);
        look();
        return;
      }
      if (session) reportChange({ kind: "session", ...session });
      if (reading.replied) reportChange({ kind: "replied" });
      const spending = follower.spending(pricing);
      if (spending) reportChange({ kind: "usage", ...spending });
      haltSeenAtMs = reading.halted === null ? null : (haltSeenAtMs ?? Date.now());
      if (attempt.interactive) lookAtPane(known);
      const turnEnd = turnEndOf(adapter, known);
      if (turnEnd && hasCome(turnEnd.sureAtMs)) reportChange(turnEnd.end);
    } catch (error) {
      // An error thrown from a watcher would end the runner. For a headless attempt, `conclude` meets the same error
      // later.
      const reason = `The records of ${adapter.title} cannot be read (${messageOf(error)}).`;
      if (attempt.interactive) reportChange({ kind: "dialog", reason });
    }
  }

  signal.addEventListener("abort", () => {
    starting.abort();
    clearTimeout(lagTimer);
  });
  const watchOwnRecord = watchRecords(adapter, attempt.attemptDir, look, signal);
  look();
  if (!attempt.interactive || attempt.attended === "silent" || adapter.showsNoDialogs || signal.aborted)
    return;
  const reportDialog = (reason: string): void => {
    // The words on the screen may be the prompt itself, echoed just after its hook ran. So check the marks first.
    look();
    if (!starting.signal.aborted) reportChange({ kind: "dialog", reason });
  };
  watchForDialog(adapter, attempt.logFile, reportDialog, starting.signal);
}
