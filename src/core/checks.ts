import type { StepEnding, StepRun } from "./fold/steps.js";
import { formatDuration } from "./format.js";
import { outcomeOf } from "./stage.js";
import type { Attempt, Task } from "./state.js";

/** The latest start of the attempt's check. */
export function checkOf(attempt: Attempt | undefined): StepRun | undefined {
  return attempt?.steps.findLast(({ step }) => step === "check");
}

/** How the attempt's check ended, if that was to find fault. One that was cut short has found nothing. */
export function faultOf(attempt: Attempt | undefined): StepEnding | null {
  const { stage } = checkOf(attempt) ?? {};
  return stage?.is === "ended" && (stage.outcome === "failed" || stage.outcome === "timed_out")
    ? stage
    : null;
}

/** The attempts that share the task's rounds: those since it was last retried, revised or opened. */
function sharingRounds({ attempts, reopened }: Task): Attempt[] {
  const retried = attempts.findLastIndex(({ cause }) => cause === "retry" || cause === "asked");
  return attempts.slice(Math.max(retried, reopened?.afterAttempt ?? 0));
}

/** How many of its rounds the task's agent has been sent back for. */
export function roundOf(task: Task): number {
  if (task.next?.cause === "retry" || task.next?.cause === "asked") return 0;
  return [...sharingRounds(task), task.next].filter((turn) => turn?.cause === "check").length;
}

/** The attempt whose failed check the task's agent has yet to mend. */
export function awaitingRepair(task: Task, { attempt }: Attempt): Attempt | undefined {
  const finished = sharingRounds(task).findLast(
    (earlier) => earlier.attempt < attempt && outcomeOf(earlier) === "succeeded",
  );
  return faultOf(finished) ? finished : undefined;
}

/** Ends a sentence that starts with "The check". */
export function describeFault({ plan }: Task, { outcome, exitCode, signal, error }: StepEnding): string {
  if (outcome === "timed_out") return `timed out after ${formatDuration(plan.check?.timeoutMs ?? 0)}.`;
  if (signal) return `was killed by ${signal}.`;
  return exitCode ? `exited with code ${exitCode}.` : `could not be run. ${error?.message ?? ""}`.trim();
}
