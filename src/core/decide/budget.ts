import { budgetObstacle } from "../budget.js";
import type { Problem } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { earlierEnding } from "../reopening.js";
import { keyOf } from "../select.js";
import type { Attempt, RunState, Task } from "../state.js";

/**
 * An agent is stopped once this many model calls have come in after its budget was spent. The number depends on the
 * agent's next move. The call that spends a budget is already paid for, so its tools may run and its answer counts.
 */
const LATE_CALLS = { call: 0, tool: 1, unknown: 2 } as const;

export type NextMove = keyof typeof LATE_CALLS;

/** Ends the attempt, if a budget does not allow its agent's next move. */
export function stopForBudget(state: RunState, task: Task, attempt: Attempt, next: NextMove): Draft | null {
  if (!attempt.agent || attempt.agent.lateCalls < LATE_CALLS[next]) return null;
  const obstacle = budgetObstacle(state, task);
  return (
    obstacle &&
    attemptEvent(attempt, "worker.completed", { exitCode: null, error: { ...obstacle, needsPerson: true } })
  );
}

/**
 * Ends a task that a budget has stopped. A task that a person only opened to look at keeps its earlier ending.
 * Any other task, a revised one included, needs attention until the budget is raised.
 */
export function endForBudget(task: Task, { code, message, remedy }: Problem): Draft {
  const unchanged = task.reopened?.text === null ? earlierEnding(task) : null;
  return unchanged ?? attemptEvent(keyOf(task), "task.needs_attention", { error: { code, message, remedy } });
}
