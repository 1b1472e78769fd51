import type { AttemptKey, Draft } from "../events/index.js";
import type { JobStep } from "../steps/job.js";

/**
 * Something that the state calls for. The runner performs an effect when it first appears, and aborts it
 * when it is no longer called for. A new runner performs them all again, so each must be idempotent.
 */
export type Effect = AttemptKey &
  (
    | { type: "launch" }
    /** Wait out the classify window, and ask the provider what became of the pane. */
    | { type: "classify" }
    /** Give a pane to a worker that carried on without one. */
    | { type: "show" }
    | { type: "set-clock"; paused: boolean }
    | { type: "observe" }
    | { type: "end-process-tree"; keepChildren: boolean; urgent: boolean }
    /** Read the agent's records and the state of the task's worktree. */
    | { type: "collect" }
    /** Find a group's items, and put them on record. */
    | { type: "list-items" }
    | { type: "job"; step: JobStep }
    /** Run one start of a step to its end. With `stop`, end that start instead. */
    | { type: "step"; step: string; start: number; stop: boolean }
  );

export interface Context {
  nowMs: number;
  /** From 0 up to 1. */
  random: () => number;
  /** Nobody has asked for the run to go on. Carry out the stops that are due, and start nothing. */
  windingDown?: boolean;
  /** Whether a process is waiting for the call or the question with this id. The default is yes. */
  isAwaited?: (id: string) => boolean;
}

/** The caller appends the events, folds them, and decides again. Once there are none, it performs the effects. */
export interface Decision {
  events: Draft[];
  effects: Effect[];
  /** When to decide again although nothing has happened. */
  wakeAtMs: number | null;
}

export const nothing: Readonly<Decision> = { events: [], effects: [], wakeAtMs: null };

export function record(...events: Draft[]): Decision {
  return { events, effects: [], wakeAtMs: null };
}

export function perform(...effects: Effect[]): Decision {
  return { events: [], effects, wakeAtMs: null };
}

export function wakeAt(wakeAtMs: number): Decision {
  return { events: [], effects: [], wakeAtMs };
}

export function combine(decisions: Iterable<Decision>): Decision {
  const all: Decision = { events: [], effects: [], wakeAtMs: null };
  for (const { events, effects, wakeAtMs } of decisions) {
    for (const event of events) all.events.push(event);
    all.effects.push(...effects);
    if (wakeAtMs !== null) all.wakeAtMs = Math.min(wakeAtMs, all.wakeAtMs ?? wakeAtMs);
  }
  return all;
}
