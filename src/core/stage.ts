import type { Failure } from "./events/worker.js";
import type { Attempt, LossCause, Outcome, Payload } from "./state.js";

export type Crash = "keeper-died" | "reboot";

/** What came of an attempt's work. The first verdict on record stands. */
export interface Verdict {
  outcome: Outcome;
  result: Payload | null;
  failure: Failure | null;
  lostTo: LossCause | Crash | null;
}

/** What is known once the work's processes, or its job, are gone. */
export interface Remains {
  atMs: number;
  /** A process of the work, or its job, could not be stopped. */
  survived: boolean;
  leftovers: string[];
  revoked: boolean;
  /** The agent's records and the task's worktree have been read. */
  collected: boolean;
}

/**
 * How far an attempt's work has come. The runner, the keeper and the worker each write to the journal, so the
 * verdict, the revocation and the end come in any order. `orphaned` means that its keeper is gone.
 *
 *     starting ─▶ running ──verdict──▶ decided ──revoked──▶ stopping ──gone──▶ ended
 *                    └──revoked──▶ cut-off, or ──gone──▶ gone, each of which waits for a verdict
 */
export type Stage =
  | { is: "starting" }
  | { is: "running" | "cut-off"; orphaned: Crash | null }
  | { is: "gone"; orphaned: Crash | null; remains: Remains }
  | { is: "decided" | "stopping"; verdict: Verdict }
  | { is: "ended"; verdict: Verdict; remains: Remains };

type Staged = Pick<Attempt, "stage"> | undefined;

export function verdictOf(attempt: Staged): Verdict | null {
  return attempt && "verdict" in attempt.stage ? attempt.stage.verdict : null;
}

export function outcomeOf(attempt: Staged): Outcome | null {
  return verdictOf(attempt)?.outcome ?? null;
}

export function remainsOf(attempt: Staged): Remains | null {
  return attempt && "remains" in attempt.stage ? attempt.stage.remains : null;
}

/** Whether requests and reports from the attempt's worker still count. */
export function isHeard({ stage }: Attempt): boolean {
  return stage.is === "starting" || stage.is === "running";
}

export function isRevoked({ stage }: Attempt): boolean {
  return "remains" in stage ? stage.remains.revoked : stage.is === "cut-off" || stage.is === "stopping";
}
