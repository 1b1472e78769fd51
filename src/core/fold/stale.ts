import { needsOf } from "../select.js";
import type { RunState, Task } from "../state.js";

/** The task's work is redone, so whatever has run on the old work, directly or not, is out of date. */
export function markStale({ index }: RunState, redone: Task): void {
  const outdated = new Set([redone]);
  for (const { plan } of outdated) {
    for (const dependant of index.dependants.get(plan.id) ?? []) {
      if (dependant.stale || dependant.attempts.length === 0) continue;
      dependant.stale = true;
      outdated.add(dependant);
    }
  }
}

/** Whether the attempt that is starting builds on work that has been redone since. */
export function startsStale(state: RunState, task: Task): boolean {
  // After an interruption, a conversation, a job or a worktree goes on from what it had.
  const startsOver = task.next?.cause === "asked" || (task.plan.kind === "command" && !task.plan.worktree);
  return (
    (task.stale && !startsOver) ||
    needsOf(state, task).some((need) => need.stale || need.phase !== "succeeded")
  );
}
