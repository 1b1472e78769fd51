import { decided, isLooser, modeAllowing, modeOf } from "../decide/approvals.js";
import { refusal } from "../errors.js";
import { runEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { isoTime } from "../format.js";
import { checkSize, LIMITS } from "../limits.js";
import { commandFor } from "../quote.js";
import { requireRule } from "../rules/rule.js";
import { hasEnded, requireTask } from "../select.js";
import type { Call, RunState } from "../state.js";
import { findCall } from "./calls.js";
import { requireUnfinished } from "./control.js";
import { type OperatorHandlers, type OperatorScope, ok } from "./handler.js";
import type { Params, Reply } from "./schema.js";

export function alreadyDecided(state: RunState, { id, status, decision }: Call): Error {
  const how = decision ? ` (by ${decision.by}, at ${isoTime(decision.atMs)})` : "";
  return refusal("already_decided", `Call ${id} is already ${status}${how}.`, commandFor(state, "approvals"));
}

function decide(
  { state, by, nowMs }: OperatorScope,
  { id, approve, always, reason }: Params<"decide">,
): { events: Draft[]; reply: Reply<"decide"> } {
  checkSize("A reason", reason ?? "", LIMITS.messageBytes);
  const { task, call } = findCall(state, id);
  if (call.status !== "pending") throw alreadyDecided(state, call);
  const reply = { id, taskId: task.plan.id, mode: modeOf(state, task) };
  const stopped = hasEnded(task) || task.stop === "cancel" || state.cancelling;
  const lapsed = stopped ? "cancelled" : nowMs >= call.expiresAtMs ? "expired" : null;
  if (lapsed) return { events: [decided(task, id, lapsed, "paneward")], reply: { ...reply, status: lapsed } };

  const status = approve ? "approved" : "denied";
  const events: Draft[] = [decided(task, id, status, by, reason ?? null)];
  const raised = modeAllowing(call.effect);
  if (approve && always && isLooser(raised, reply.mode)) {
    events.push(runEvent("mode.changed", { mode: raised, task: task.plan.id, call: id }));
    reply.mode = modeOf(state, { ...task, mode: raised });
  }
  return { events, reply: { ...reply, status } };
}

export const decisionHandlers: OperatorHandlers<"decide" | "decide-calls" | "mode" | "unattended"> = {
  decide,
  "decide-calls": (scope, { ids, like, ...verdict }) => {
    const added = like.map((rule) => rule.trim());
    for (const rule of added) requireRule(rule);
    const answers = [...new Set(ids)].map((id) => decide(scope, { id, ...verdict }));
    const lapsed = answers.filter(({ reply }) => reply.status !== "approved" && reply.status !== "denied");
    const counting = lapsed.length > 0 ? lapsed : answers;
    const rules = verdict.approve && lapsed.length === 0 ? added : [];
    return {
      events: [
        ...counting.flatMap(({ events }) => events),
        ...rules.map((rule) => runEvent("rule.added", { rule, by: scope.by })),
      ],
      reply: { decisions: counting.map(({ reply }) => reply) },
    };
  },
  unattended: ({ state }) => (state.unattended || state.finished ? ok() : ok(runEvent("run.unattended", {}))),
  mode: ({ state }, { mode, task: id }) => {
    requireUnfinished(state);
    const task = typeof id === "string" ? requireTask(state, id) : null;
    if (task?.plan.kind === "job" && task.phase === "active") {
      const message = `Task ${id} is an external job, and has been sent with the mode that it had.`;
      throw refusal("job_sent", message, "Change the mode where the job runs.");
    }
    return {
      events: [runEvent("mode.changed", { mode, task: task?.plan.id ?? null })],
      reply: { mode: task ? modeOf(state, { ...task, mode }) : (mode ?? state.policy.mode) },
    };
  },
};
