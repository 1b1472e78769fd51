import { brokenInvariant } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import { keyOf } from "../select.js";
import { isRevoked, verdictOf } from "../stage.js";
import type { RunState, Task } from "../state.js";
import { STEPS } from "../steps/index.js";
import type { StepScope } from "../steps/step.js";
import { type Context, combine, type Decision, perform, record } from "./decision.js";
import { settle } from "./settle.js";

/** The task moves on only when every step is over, so no step has a process left by then. */
function tendSteps(scope: StepScope): Decision {
  for (const step of STEPS) {
    const decision = step.isPartOf(scope.task.plan) ? step.tend(scope) : null;
    if (decision) return decision;
  }
  return record(...settle(scope));
}

function tendAttempt(state: RunState, task: Task, context: Context): Decision {
  const attempt = task.attempts.at(-1);
  if (!attempt) throw brokenInvariant(`Task ${task.plan.id} is active, and has no attempt`);
  const next = tendSteps({ state, task, attempt, context });
  // The worker's token is revoked before anything is done about the verdict.
  if (verdictOf(attempt) && !isRevoked(attempt))
    return record(attemptEvent(attempt, "token.revoked", {}), ...next.events);
  return attempt.hangUp ? combine([perform({ type: "classify", ...keyOf(task) }), next]) : next;
}

export function tendAttempts(state: RunState, context: Context): Decision {
  return combine([...state.index.active].map((task) => tendAttempt(state, task, context)));
}

/**
 * The part of `tendAttempt` that a worker's own request carries out while there is no runner.
 * Only the worker's completion and the revocation of its token are recorded.
 */
export function tendWithoutRunner(state: RunState, task: Task, nowMs: number): Decision {
  const decision = tendAttempt(state, task, { nowMs, random: () => 0 });
  const events = decision.events.filter(
    ({ type }) => type === "worker.completed" || type === "token.revoked",
  );
  return { ...decision, events };
}
