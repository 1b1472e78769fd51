import { record } from "../decide/decision.js";
import { attemptEvent } from "../events/draft.js";
import { formatDuration } from "../format.js";
import { processStep } from "./process-step.js";

/** Makes the task's worktree, or brings it up to date, before the work starts in it. */
export const prepare = processStep({
  name: "prepare",
  isPartOf: ({ worktree, kind }) => worktree && kind !== "job",
  isDue: ({ stage }) => stage.is === "starting",
  // Two `git worktree add` at once can trip over each other's half-made entry.
  takesTurns: true,
  onFailure({ task, attempt }, { outcome, error, warning }) {
    const limit = formatDuration(task.plan.timeoutMs ?? 0);
    const problem =
      outcome === "timed_out"
        ? { code: "timed_out", message: `Timed out after ${limit}, while git was making its worktree.` }
        : { code: "worktree_failed", message: `Making its worktree was cut short (${outcome}).` };
    const known = error ?? { ...problem, remedy: "" };
    const failure = warning ? { ...known, message: `${known.message} ${warning}`, needsPerson: true } : known;
    return record(attemptEvent(attempt, "worker.completed", { exitCode: null, error: failure }));
  },
});
