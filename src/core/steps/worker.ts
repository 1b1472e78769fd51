import { completeTurn } from "../decide/agents.js";
import { stopForBudget } from "../decide/budget.js";
import { type Decision, type Effect, nothing, perform, record } from "../decide/decision.js";
import { attemptEvent } from "../events/draft.js";
import { keyOf, pendingAsks } from "../select.js";
import { giveUpWaiting } from "../unattended.js";
import { isToStop, type StepScope } from "./step.js";
import { workStep } from "./work.js";

function tendRunning({ state, task, attempt }: StepScope): Decision {
  const surrender = giveUpWaiting(state, task, attempt);
  if (surrender) return record(surrender);
  const key = keyOf(task);
  const effects: Effect[] = [];
  if (attempt.wantsPane && !attempt.pane && !state.surface.lockout) effects.push({ type: "show", ...key });
  if (attempt.agent) effects.push({ type: "observe", ...key });
  if (task.plan.timeoutMs !== null)
    effects.push({ type: "set-clock", paused: pendingAsks(task).length > 0, ...key });
  return perform(...effects);
}

/** What takes precedence for a worker with no verdict: a finished turn, then a stop, then an open classify window. */
function overriding({ state, task, attempt }: StepScope): Decision | null {
  const completion = completeTurn(state, task, attempt);
  if (completion) return record(completion);
  if (isToStop(state, task)) return record(attemptEvent(attempt, "worker.cancelled", {}));
  return attempt.hangUp && !attempt.hangUp.continues ? nothing : null;
}

/** Work that a process under the keeper does: a command, or an agent. */
export const worker = workStep({
  isPartOf: ({ kind, service }) => kind !== "job" && !service,
  pursue(scope) {
    const { state, task, attempt, context } = scope;
    const first = overriding(scope);
    if (first || context.windingDown) return first ?? nothing;
    // A live agent's hooks check the budget before each model call.
    // This check is for an agent that has yet to start, or that runs no hook.
    const stop = stopForBudget(state, task, attempt, attempt.tokenHash === null ? "call" : "unknown");
    if (stop) return record(stop);
    return attempt.tokenHash === null ? perform({ type: "launch", ...keyOf(task) }) : tendRunning(scope);
  },
  giveUp: (scope, crash) =>
    overriding(scope) ??
    record(attemptEvent(scope.attempt, "worker.lost", { cause: crash ?? "keeper-died" })),
  stop({ state, task }, { outcome }) {
    const keepChildren = task.plan.keepChildren && outcome === "succeeded";
    return perform({ type: "end-process-tree", keepChildren, urgent: isToStop(state, task), ...keyOf(task) });
  },
  leavesRecords: ({ task, attempt }) =>
    attempt.agent !== null || task.plan.worktree || task.plan.result === "stdout",
});
