import { attemptEvent } from "../events/draft.js";
import { keyOf, pendingAsks } from "../select.js";
import type { Attempt, RunState, Task } from "../state.js";
import { completeTurn } from "./agents.js";
import { type Context, combine, type Decision, type Effect, perform, record } from "./decision.js";
import { tendJob } from "./jobs.js";
import { settle } from "./settle.js";

function tendRunning(state: RunState, task: Task, attempt: Attempt): Decision {
  const key = keyOf(task);
  const effects: Effect[] = [];
  if (attempt.wantsPane && !attempt.pane && !state.surface.lockout) effects.push({ type: "show", ...key });
  if (attempt.agent) effects.push({ type: "observe", ...key });
  if (task.plan.timeoutMs !== null) {
    effects.push({ type: "set-clock", paused: pendingAsks(task).length > 0, ...key });
  }
  return perform(...effects);
}

/** An attempt that has no outcome yet. */
function tendUndecided(state: RunState, task: Task, attempt: Attempt, context: Context): Decision {
  const key = keyOf(task);
  const completion = completeTurn(state, task, attempt);
  if (completion) return record(completion);
  // Only what the agent left can say whether its exit was a success.
  if (attempt.exit && !attempt.collected) return perform({ type: "collect", ...key });
  if (task.stop !== null || state.cancelling) return record(attemptEvent(key, "worker.cancelled", {}));
  if (attempt.hangUp && !attempt.hangUp.continues) return perform();
  if (attempt.orphaned || attempt.endedAtMs !== null || attempt.revoked) {
    return record(attemptEvent(key, "worker.lost", { cause: attempt.orphaned ?? "keeper-died" }));
  }
  if (context.windingDown) return perform();
  return attempt.tokenHash === null ? perform({ type: "launch", ...key }) : tendRunning(state, task, attempt);
}

/** The order here is the promise: fence the worker, end its whole tree, and only then move the task on. */
function tendDecided(state: RunState, task: Task, attempt: Attempt, context: Context): Decision {
  const key = keyOf(task);
  const next = afterRevocation(state, task, attempt, context);
  return attempt.revoked ? next : record(attemptEvent(key, "token.revoked", {}), ...next.events);
}

function afterRevocation(state: RunState, task: Task, attempt: Attempt, context: Context): Decision {
  const key = keyOf(task);
  if (attempt.endedAtMs === null) {
    const keepChildren = task.plan.keepChildren && attempt.outcome === "succeeded";
    const urgent = task.stop !== null || state.cancelling;
    return perform({ type: "end-process-tree", keepChildren, urgent, ...key });
  }
  if ((attempt.agent || task.plan.worktree) && !attempt.collected)
    return perform({ type: "collect", ...key });
  return attempt.hangUp ? perform() : record(...settle(state, task, attempt, context));
}

export function tendAttempts(state: RunState, context: Context): Decision {
  const decisions: Decision[] = [];
  for (const task of state.index.active) {
    const attempt = task.attempts.at(-1);
    if (!attempt) continue;
    if (attempt.job) {
      decisions.push(tendJob(state, task, attempt, attempt.job, context));
      continue;
    }
    if (attempt.hangUp) decisions.push(perform({ type: "classify", ...keyOf(task) }));
    decisions.push(
      attempt.outcome === null
        ? tendUndecided(state, task, attempt, context)
        : tendDecided(state, task, attempt, context),
    );
  }
  return combine(decisions);
}
