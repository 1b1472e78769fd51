import { budgetObstacle } from "../budget.js";
import type { Problem } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { earlierEnding } from "../reopening.js";
import { keyOf } from "../select.js";
import type { Attempt, RunState, Task } from "../state.js";

/**
 * How many model calls may have come in after a budget was spent before the agent is stopped, by what it is about
 * to do. The call that spends a budget is paid for, so its tools may run and its answer counts.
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

/** A conversation that was only opened to be looked at ends as it had. A revision waits for more, as other work does. */
export function endForBudget(task: Task, { code, message, remedy }: Problem): Draft {
  const unchanged = task.reopened?.text === null ? earlierEnding(task) : null;
  return unchanged ?? attemptEvent(keyOf(task), "task.needs_attention", { error: { code, message, remedy } });
}
