import { record } from "../decide/decision.js";
import { attemptEvent } from "../events/draft.js";
import { formatDuration } from "../format.js";
import { type ProcessStep, processStep } from "./process-step.js";

/** Fails the attempt before its work has started. `doing` says what the step was doing, for the message. */
function failAttempt(doing: string): ProcessStep["onFailure"] {
  return ({ task, attempt }, { outcome, error, warning }) => {
    const limit = formatDuration(task.plan.timeoutMs ?? 0);
    const cutShort = warning
      ? { code: "still_running", message: `It was cut short while ${doing}.` }
      : { code: "lost_repeatedly", message: `It was cut short each time while ${doing}.`, needsPerson: true };
    const problem =
      outcome === "timed_out"
        ? { code: "timed_out", message: `Timed out after ${limit}, while ${doing}.` }
        : cutShort;
    const known = error ?? { ...problem, remedy: "" };
    const failure = warning ? { ...known, message: `${known.message} ${warning}`, needsPerson: true } : known;
    return record(attemptEvent(attempt, "worker.completed", { exitCode: null, error: failure }));
  };
}

/** Makes the task's worktree, or brings it up to date, before the work starts in it. */
export const prepare = processStep({
  name: "prepare",
  isPartOf: ({ worktree, kind }) => worktree && kind !== "job",
  isDue: ({ stage }) => stage.is === "starting",
  // Two `git worktree add` at once can trip over each other's half-made entry.
  takesTurns: true,
  onFailure: failAttempt("git was making its worktree"),
});

/** Runs the worktree's `setup` command. This is separate from `prepare`, so that several tasks can set up at once. */
export const setup = processStep({
  name: "setup",
  isPartOf: ({ setsUp, kind }) => setsUp === true && kind !== "job",
  isDue: ({ stage }) => stage.is === "starting",
  takesTurns: false,
  onFailure: failAttempt("its worktree's setup ran"),
});
