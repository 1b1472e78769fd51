import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { hasEnded, keyOf, parentOf, pendingAsks } from "../select.js";
import { isHeard } from "../stage.js";
import type { Call, RunState, Task } from "../state.js";
import { APPROVAL_MODES, type ApprovalMode } from "../team.js";
import { type Context, combine, type Decision, record, wakeAt } from "./decision.js";

export function isLooser(mode: ApprovalMode, than: ApprovalMode): boolean {
  return APPROVAL_MODES.indexOf(mode) > APPROVAL_MODES.indexOf(than);
}

/** The task's choice beats the run's, and a child's mode is never looser than its parent's. */
export function modeOf(state: RunState, task: Task): ApprovalMode {
  const own = task.mode ?? task.plan.approvalMode;
  const parent = parentOf(state, task);
  if (!parent) return own ?? state.mode ?? state.policy.mode;
  const ceiling = modeOf(state, parent);
  return own === null || isLooser(own, ceiling) ? ceiling : own;
}

/** The strictest mode that lets calls with this effect through. */
export function modeAllowing(effect: Call["effect"]): ApprovalMode {
  return effect === "edit" ? "accept-edits" : "auto";
}

export function decided(
  task: Task,
  id: string,
  status: Exclude<Call["status"], "pending">,
  by: string,
  reason: string | null = null,
): Draft {
  return attemptEvent(keyOf(task), "approval.decided", { id, status, by, reason });
}

/** Approves a call that the task's mode lets through. A repeat of an unknown outcome always needs a person. */
export function letThrough(
  state: RunState,
  task: Task,
  call: Pick<Call, "id" | "effect" | "repeats">,
): Draft[] {
  const mode = modeOf(state, task);
  if (call.repeats || isLooser(modeAllowing(call.effect), mode)) return [];
  return [decided(task, call.id, "approved", `mode ${mode}`)];
}

function tendCall(state: RunState, task: Task, call: Call, nowMs: number): Decision {
  if (hasEnded(task)) return record(decided(task, call.id, "cancelled", "paneward", "Its task has ended."));
  if (nowMs >= call.expiresAtMs) return record(decided(task, call.id, "expired", "paneward"));
  return combine([record(...letThrough(state, task, call)), wakeAt(call.expiresAtMs)]);
}

export function tendInboxes(state: RunState, { nowMs, isAwaited }: Context): Decision {
  const decisions: Decision[] = [];
  for (const task of state.index.asking) {
    const attempt = task.attempts.at(-1);
    for (const { id } of attempt && isHeard(attempt) ? pendingAsks(task) : []) {
      if (isAwaited?.(id) === false) decisions.push(record(attemptEvent(keyOf(task), "inbox.left", { id })));
    }
    for (const call of task.calls)
      if (call.status === "pending") decisions.push(tendCall(state, task, call, nowMs));
    for (const { id, status } of hasEnded(task) ? task.questions : []) {
      if (status !== "pending") continue;
      decisions.push(
        record(attemptEvent(keyOf(task), "question.answered", { id, answer: null, by: "paneward" })),
      );
    }
  }
  return combine(decisions);
}
