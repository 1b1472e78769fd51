// An agent runs its Stop hooks side by side, and any of them can send it back to work. So paneward's own hook
// only marks the answer. The turn is over once the agent's records show that it has come to rest after that.

import type { TurnEnded } from "../core/agent-signals.js";
import type { Adapter } from "./adapter.js";
import type { Knowledge } from "./follow.js";

/**
 * An agent's hooks, record and status are written in no fixed order. Each gets this long to catch up with the others.
 */
export const LAG_MS = 2000;

/** The time since which the agent's status has been idle. Null unless that began after the agent's last hook. */
export function idleSinceMs({ status }: Adapter, { session, marks }: Knowledge): number | null {
  if (!status || !session?.recordFile) return null;
  const sinceMs = status.idleSinceMs(status.folder(session.recordFile), session.sessionId);
  return sinceMs !== null && sinceMs > (marks.at(-1)?.atMs ?? 0) ? sinceMs : null;
}

/**
 * Whether the agent has done anything since the answer in the last mark. If so, that answer is not the turn's result.
 */
export function isOvertaken({ marks, reading }: Knowledge): boolean {
  const markedAtMs = marks.at(-1)?.atMs ?? 0;
  return reading.error !== null || Math.max(reading.activeAtMs, reading.interruptedAtMs ?? 0) > markedAtMs;
}

/** The end of the last turn, and the time from which it can be trusted if the records say nothing more. */
export function turnEndOf(adapter: Adapter, known: Knowledge): { end: TurnEnded; sureAtMs: number } | null {
  const { marks, reading } = known;
  const last = marks.at(-1);
  if (!last?.answer || reading.halted !== null || isOvertaken(known)) return null;
  const end: TurnEnded = { kind: "turn-ended", turn: marks.length, ...last.answer };
  const rest = reading.rest && reading.rest.atMs >= last.atMs ? reading.rest : null;
  if (rest?.isCertain) return { end, sureAtMs: 0 };
  const sinceMs = rest?.atMs ?? idleSinceMs(adapter, known);
  return sinceMs === null ? null : { end, sureAtMs: sinceMs + LAG_MS };
}
