import { forerunnersOf, hasEnded, hasMembers, needsOf } from "../select.js";
import type { RunState, Task } from "../state.js";
import { waitersOn } from "../task-index.js";

/** When a task's work is redone, marks as stale every task that has built on the old work, directly or not. */
export function markStale({ index }: RunState, redone: Task): void {
  const outdated = new Set([redone]);
  for (const { plan } of outdated) {
    for (const dependant of waitersOn(index, plan.id)) {
      if (dependant.stale || (dependant.attempts.length === 0 && !hasMembers(dependant))) continue;
      dependant.stale = true;
      outdated.add(dependant);
    }
  }
}

/** Whether the attempt that is starting builds on work that has been redone since. */
export function startsStale(state: RunState, task: Task): boolean {
  // After an interruption, a conversation, a job or a worktree carries on from its old state, and so stays stale.
  const startsOver = task.next?.cause === "asked" || (task.plan.kind === "command" && !task.plan.worktree);
  return (
    (task.stale && !startsOver) ||
    forerunnersOf(state, task).some((other) => !hasEnded(other)) ||
    needsOf(state, task).some((need) => need.stale || (need.phase !== "succeeded" && !need.plan.service))
  );
}
