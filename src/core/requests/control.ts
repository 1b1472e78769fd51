import { refusal } from "../errors.js";
import { attemptEvent, runEvent } from "../events/draft.js";
import { commandFor } from "../quote.js";
import { hasEnded, keyOf, liveChildren, requireTask } from "../select.js";
import type { RunState, Task } from "../state.js";
import { type OperatorHandlers, ok, requireAuthority } from "./handler.js";

export function requireUnfinished(state: RunState): void {
  if (!state.finished) return;
  const message = `Run ${state.runId} has already ended (${state.finished.status}).`;
  throw refusal("run_ended", message, commandFor(state, "status"));
}

export function alreadyEnded(state: RunState, task: Task): Error {
  const message = `Task ${task.plan.id} has already ended (${task.phase}).`;
  return refusal("task_ended", message, commandFor(state, "status"));
}

export function requireNotEnding(state: RunState): void {
  if (state.cancelling && !state.finished)
    throw refusal("run_ending", `Run ${state.runId} is being cancelled.`, "Try again once it has ended.");
}

/**
 * The refusal for a cancel or retry that came too late, or null.
 * A stop names the attempt that its sender saw, so the stop has no effect if the task moved on just before.
 */
export function missedStop(state: RunState, method: "cancel" | "retry", id: string): Error | null {
  const task = requireTask(state, id);
  const missed = method === "retry" ? hasEnded(task) : !hasEnded(task) && task.stop !== "cancel";
  if (!missed) return null;
  const remedy = commandFor(state, method, id, ...(method === "retry" ? ["--force"] : []));
  return refusal("task_moved_on", `Task ${id} moved on at that very moment, and nothing was done.`, remedy);
}

export const controlHandlers: OperatorHandlers<"cancel" | "unlock" | "seal"> = {
  cancel: (scope, { task: id }) => {
    const { state } = scope;
    const task = typeof id === "string" ? requireTask(state, id) : null;
    requireAuthority(scope, task);
    requireUnfinished(state);
    if (!task) return state.cancelling ? ok() : ok(runEvent("run.cancel_requested", {}));
    if (hasEnded(task) && liveChildren(state, task).length === 0) throw alreadyEnded(state, task);
    return ok(attemptEvent(keyOf(task), "task.stop_requested", { next: "cancel" }));
  },
  unlock: ({ state, providerFor }, params) => ({
    events: [runEvent("surface.unlocked", { provider: providerFor(params) })],
    reply: { wasLockedOut: state.surface.lockout !== null },
  }),
  seal: ({ state }) => (state.open ? ok(runEvent("run.sealed", {})) : ok()),
};
