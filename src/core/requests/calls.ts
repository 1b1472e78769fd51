import { decided, isLooser, letThrough, modeAllowing, modeOf } from "../decide/approvals.js";
import { sha256 } from "../digest.js";
import { refusal } from "../errors.js";
import { attemptEvent, runEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { isoTime } from "../format.js";
import { checkSize, LIMITS } from "../limits.js";
import { commandFor } from "../quote.js";
import { hasEnded, requireTask } from "../select.js";
import type { Call, RunState, Task } from "../state.js";
import { requireUnfinished } from "./control.js";
import {
  type Answer,
  type OperatorHandlers,
  ok,
  rejoin,
  type WorkerHandlers,
  type WorkerScope,
} from "./handler.js";
import type { Params } from "./schema.js";

function unknownCall(state: RunState, id: string): Error {
  return refusal("unknown_approval", `No held call has the id "${id}".`, commandFor(state, "approvals"));
}

function ownCall({ state, task }: WorkerScope, id: string): Call {
  const call = task.calls.findLast((candidate) => candidate.id === id);
  if (!call) throw unknownCall(state, id);
  return call;
}

export function findCall(state: RunState, id: string): { task: Task; call: Call } {
  for (const task of state.tasks.values()) {
    const call = task.calls.find((candidate) => candidate.id === id);
    if (call) return { task, call };
  }
  throw unknownCall(state, id);
}

/** The counter advances once a decision is delivered, so a later identical call is a new one. */
function toolCallKey(task: Task, digest: string): string {
  const prefix = `tool:${digest.slice(0, 16)}:`;
  return `${prefix}${task.calls.filter((call) => call.key.startsWith(prefix) && call.delivered).length + 1}`;
}

function hold(scope: WorkerScope, params: Params<"hold">): Answer<"hold"> {
  const { state, task, attempt, nowMs } = scope;
  const { effect, summary, input } = params;
  checkSize("A held call's key", params.key ?? "", LIMITS.messageBytes);
  checkSize("A held call's summary", summary, LIMITS.messageBytes);
  checkSize("A held call", input, LIMITS.callInputBytes);
  const digest = sha256(input);
  const key = params.key ?? toolCallKey(task, digest);
  const last = task.calls.findLast((call) => call.key === key);
  const differs = last?.digest !== digest || last.effect !== effect;
  // A child's new work may use a key of its old work for another call.
  const outdated = differs && last && last.attempt < task.workSince;
  const standing =
    last && !outdated && ["pending", "approved", "denied"].includes(last.status) ? last : undefined;
  if (standing && differs) {
    const message = `The key "${key}" already stands for another call (${standing.id}, ${standing.status}).`;
    throw refusal("key_conflict", message, "Give each different call a key of its own.");
  }

  const inDoubt =
    standing?.claim && standing.exitCode === null
      ? standing.claim.attempt !== attempt.attempt || params.abandoned === standing.id
      : false;
  if (standing && !inDoubt) {
    const { id, status, repeats = null } = standing;
    const joins = status === "pending" && standing.attempt !== attempt.attempt;
    return {
      events: joins ? [attemptEvent(attempt, "inbox.joined", { id })] : [],
      reply: { id, status, repeats },
    };
  }

  // A repeat that expired or was withdrawn leaves the doubt as it was.
  const repeats =
    task.calls.findLast((call) => call.key === key && call.digest === digest && call.claim)?.id ?? null;
  const id = `a${state.counters.calls + 1}`;
  const expiresAtMs = nowMs + state.policy.expireAfterMs;
  const approval = letThrough(state, task, { id, effect, repeats });
  const request = { id, key, digest, effect, summary, input, expiresAtMs, repeats };
  return {
    events: [attemptEvent(attempt, "approval.requested", request), ...approval],
    reply: { id, status: approval.length > 0 ? "approved" : "pending", repeats },
  };
}

export const callHandlers: WorkerHandlers<"hold" | "await-call" | "claim" | "executed" | "dialog-answered"> =
  {
    hold,
    "await-call": (scope, { id }) => {
      const call = ownCall(scope, id);
      const { status, decision, delivered, expiresAtMs } = call;
      // With no runner, nobody else is there to expire it.
      if (status === "pending")
        return {
          events:
            scope.nowMs < expiresAtMs
              ? rejoin(scope.attempt, call)
              : [decided(scope.task, id, "expired", "paneward")],
        };
      const events = delivered ? [] : [attemptEvent(scope.attempt, "inbox.delivered", { id })];
      return { events, reply: { id, status, reason: decision?.reason ?? null } };
    },
    claim: (scope, { id, claimer }) => {
      const { status, claim, exitCode } = ownCall(scope, id);
      if (status !== "approved") throw refusal("not_approved", `Call ${id} is ${status}.`, "Do not run it.");
      if (exitCode !== null) return { events: [], reply: { state: "executed", exitCode } };
      if (!claim) {
        return {
          events: [attemptEvent(scope.attempt, "approval.claimed", { id, claimer })],
          reply: { state: "yours" },
        };
      }
      const resent = claim.claimer.pid === claimer.pid && claim.claimer.startTime === claimer.startTime;
      return { events: [], reply: resent ? { state: "yours" } : { state: "taken", claimer: claim.claimer } };
    },
    executed: (scope, { id, exitCode }) =>
      ownCall(scope, id).exitCode === null
        ? ok(attemptEvent(scope.attempt, "approval.executed", { id, exitCode }))
        : ok(),
    "dialog-answered": ({ task, attempt }, { input, approved }) => {
      // Only an agent's tool call has a dialog. A worker must not settle its own `hold` this way.
      const key = toolCallKey(task, sha256(input));
      const call = task.calls.find((candidate) => candidate.status === "pending" && candidate.key === key);
      if (!call || !attempt.agent) return ok();
      const decision = decided(task, call.id, approved ? "approved" : "denied", "the agent's own dialog");
      return ok(decision, attemptEvent(attempt, "inbox.delivered", { id: call.id }));
    },
  };

export function alreadyDecided(state: RunState, { id, status, decision }: Call): Error {
  const how = decision ? ` (by ${decision.by}, at ${isoTime(decision.atMs)})` : "";
  return refusal("already_decided", `Call ${id} is already ${status}${how}.`, commandFor(state, "approvals"));
}

export const decisionHandlers: OperatorHandlers<"decide" | "mode"> = {
  decide: ({ state, by, nowMs }, { id, approve, always, reason }) => {
    checkSize("A reason", reason ?? "", LIMITS.messageBytes);
    const { task, call } = findCall(state, id);
    if (call.status !== "pending") throw alreadyDecided(state, call);
    const reply = { id, taskId: task.plan.id, mode: modeOf(state, task) };
    const stopped = hasEnded(task) || task.stop === "cancel" || state.cancelling;
    const lapsed = stopped ? "cancelled" : nowMs >= call.expiresAtMs ? "expired" : null;
    if (lapsed)
      return { events: [decided(task, id, lapsed, "paneward")], reply: { ...reply, status: lapsed } };

    const status = approve ? "approved" : "denied";
    const events: Draft[] = [decided(task, id, status, by, reason ?? null)];
    const raised = modeAllowing(call.effect);
    if (approve && always && isLooser(raised, reply.mode)) {
      events.push(runEvent("mode.changed", { mode: raised, task: task.plan.id, call: id }));
      reply.mode = modeOf(state, { ...task, mode: raised });
    }
    return { events, reply: { ...reply, status } };
  },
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
