import type { Problem } from "./errors.js";
import type { TaskPlan } from "./events/task.js";
import type { StepEnding, StepRun } from "./fold/steps.js";
import { formatDuration } from "./format.js";
import { outcomeOf } from "./stage.js";
import type { Attempt, RequeueCause, Task } from "./state.js";
import { DEFAULT_ROUNDS } from "./team.js";

/** The latest start of the attempt's check. */
export function checkOf(attempt: Attempt | undefined): StepRun | undefined {
  return attempt?.steps.findLast(({ step }) => step === "check");
}

/** How the attempt's check ended, if the check failed or timed out. A check that was cut short has found no fault. */
export function faultOf(attempt: Attempt | undefined): StepEnding | null {
  const { stage } = checkOf(attempt) ?? {};
  return stage?.is === "ended" && (stage.outcome === "failed" || stage.outcome === "timed_out")
    ? stage
    : null;
}

/** The latest start of the attempt's landing. */
export function landOf(attempt: Attempt | undefined): StepRun | undefined {
  return attempt?.steps.findLast(({ step }) => step === "land");
}

/** Whether a landing has failed for something that the task's agent can mend. */
export function isWorkAtFault({ error }: StepEnding): boolean {
  return ["merge_conflict", "check_failed", "commit_refused"].includes(error?.code ?? "");
}

/** What the attempt's landing found wrong with its work, if anything. */
export function landFaultOf(attempt: Attempt | undefined): Problem | null {
  const { stage } = landOf(attempt) ?? {};
  return (stage?.is === "ended" && isWorkAtFault(stage) && stage.error) || null;
}

/** Whether an attempt with this cause is a round: a failed check or landing has sent the agent back to work. */
export function isRound(cause: RequeueCause | null | undefined): boolean {
  return cause === "check" || cause === "land";
}

/** How many times the task's agent may be sent back, by its check and its landing together. */
export function roundsOf({ check, kind }: TaskPlan): number {
  return check?.rounds ?? (kind === "agent" ? DEFAULT_ROUNDS : 0);
}

/** The attempts that count towards the task's rounds: those since the task was last retried, revised or opened. */
function sharingRounds({ attempts, reopened }: Task): Attempt[] {
  const retried = attempts.findLastIndex(({ cause }) => cause === "retry" || cause === "asked");
  return attempts.slice(Math.max(retried, reopened?.afterAttempt ?? 0));
}

/** How many rounds the task has used, counting a round that is queued. */
export function roundOf(task: Task): number {
  if (task.next?.cause === "retry" || task.next?.cause === "asked") return 0;
  return [...sharingRounds(task), task.next].filter((turn) => isRound(turn?.cause)).length;
}

/** The earlier attempt whose check or landing failed, if the task's agent has yet to mend that failure. */
export function awaitingRepair(task: Task, { attempt }: Attempt): Attempt | undefined {
  const finished = sharingRounds(task).findLast(
    (earlier) => earlier.attempt < attempt && outcomeOf(earlier) === "succeeded",
  );
  return faultOf(finished) || landFaultOf(finished) ? finished : undefined;
}

/** Ends a sentence that starts with "The check". */
export function describeFault({ plan }: Task, { outcome, exitCode, signal, error }: StepEnding): string {
  if (outcome === "timed_out") return `timed out after ${formatDuration(plan.check?.timeoutMs ?? 0)}.`;
  if (signal) return `was killed by ${signal}.`;
  return exitCode ? `exited with code ${exitCode}.` : `could not be run. ${error?.message ?? ""}`.trim();
}
