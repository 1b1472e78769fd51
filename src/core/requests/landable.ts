import { refusal } from "../errors.js";
import { commandFor } from "../quote.js";
import { statusWords } from "../report/facts.js";
import { familyOf, hasEnded } from "../select.js";
import { outcomeOf } from "../stage.js";
import type { RunState, Task } from "../state.js";

export function requireNotStale(state: RunState, { stale, plan: { id } }: Task): void {
  if (!stale) return;
  throw refusal(
    "task_stale",
    `Task ${id} started from work that has since been redone.`,
    `${commandFor(state, "retry", id)}, or to land it as it is: ${commandFor(state, "merge", id, "--force")}`,
  );
}

/**
 * Throws unless a person may land the task's work. `force` allows stale or unfinished work, but never skips a check.
 */
export function requireLandable(state: RunState, task: Task, force: boolean): void {
  const { id } = task.plan;
  const sharers = new Set([task]);
  for (const { plan } of sharers)
    for (const other of state.index.dependants.get(plan.id) ?? [])
      if (other.plan.follows === plan.id && !other.plan.worktree) sharers.add(other);
  const live = [...familyOf(state, task), ...sharers].find((other) => !hasEnded(other))?.plan.id;
  if (live !== undefined) {
    const message =
      live === id ? `Task ${id} has not ended.` : `Task ${live} has not ended, and works with ${id}.`;
    throw refusal("task_live", message, `Wait for it: ${commandFor(state, "watch")}`);
  }
  if (force) return;
  if (task.phase !== "succeeded" && outcomeOf(task.attempts.at(-1)) !== "succeeded")
    throw refusal(
      "task_unfinished",
      `Task ${id} did not finish its work (${statusWords(task.phase)}).`,
      `${commandFor(state, "retry", id)}, or to land what there is: ${commandFor(state, "merge", id, "--force")}`,
    );
  requireNotStale(state, task);
}
