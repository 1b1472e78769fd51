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

/** What comes first for any worker that has no verdict: a finished turn, a stop, and its classify window. */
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
    // A live agent's hooks ask before each model call. This is for one that has yet to start, or runs no hook.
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
