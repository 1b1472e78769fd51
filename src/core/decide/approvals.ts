import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { describeSuspicion } from "../report/facts.js";
import { allowingRules } from "../rules/allow.js";
import { hasEnded, keyOf, parentOf, pendingAsks } from "../select.js";
import { isHeard } from "../stage.js";
import type { Call, RunState, Task } from "../state.js";
import { APPROVAL_MODES, type ApprovalMode } from "../team.js";
import { turnAway, UNATTENDED } from "../unattended.js";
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

export function modeLetsThrough(state: RunState, task: Task, effect: Call["effect"]): boolean {
  return !isLooser(modeAllowing(effect), modeOf(state, task));
}

type Decided = Extract<Draft, { type: "approval.decided" }>;

export function decided(
  task: Task,
  id: string,
  status: Exclude<Call["status"], "pending">,
  by: string,
  reason: string | null = null,
  rules?: string[],
): Decided {
  return {
    type: "approval.decided",
    ...keyOf(task),
    data: { id, status, by, reason, ...(rules && { rules }) },
  };
}

type Undecided = Pick<Call, "id" | "effect" | "repeats" | "suspect" | "acts">;

/**
 * Approves a call that an allow rule or the mode covers.
 * Only a person may approve a call that repeats one whose outcome is unknown, or a call that a deny rule may forbid.
 */
function letThrough(
  state: RunState,
  task: Task,
  { id, effect, repeats, suspect, acts }: Undecided,
): Decided[] {
  if (repeats || suspect) return [];
  const rules = acts ? allowingRules(state.rules.allow, acts, modeLetsThrough(state, task, "edit")) : [];
  if (rules.length > 0) return [decided(task, id, "approved", `rule ${rules.join(", ")}`, null, rules)];
  return modeLetsThrough(state, task, effect)
    ? [decided(task, id, "approved", `mode ${modeOf(state, task)}`)]
    : [];
}

function whyHeld({ repeats, suspect }: Undecided): string {
  if (repeats) return `It was started under ${repeats}, and its outcome is unknown.`;
  return suspect ? describeSuspicion(suspect) : "No rule allows it.";
}

/** The decision on a call, if the call can be decided without a person. */
export function decideUnasked(state: RunState, task: Task, call: Undecided): Decided[] {
  const approval = letThrough(state, task, call);
  if (approval.length > 0 || !state.unattended) return approval;
  const reason = `${whyHeld(call)} Nobody is there to approve it: the run is unattended.`;
  return [decided(task, call.id, "denied", UNATTENDED, reason)];
}

function tendCall(state: RunState, task: Task, call: Call, nowMs: number): Decision {
  if (hasEnded(task)) return record(decided(task, call.id, "cancelled", "paneward", "Its task has ended."));
  if (nowMs >= call.expiresAtMs) return record(decided(task, call.id, "expired", "paneward"));
  return combine([record(...decideUnasked(state, task, call)), wakeAt(call.expiresAtMs)]);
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
    for (const question of task.questions) {
      if (question.status !== "pending") continue;
      const withdrawal = { id: question.id, answer: null, by: "paneward" };
      decisions.push(
        hasEnded(task)
          ? record(attemptEvent(keyOf(task), "question.answered", withdrawal))
          : record(...turnAway(state, task, question)),
      );
    }
  }
  return combine(decisions);
}
