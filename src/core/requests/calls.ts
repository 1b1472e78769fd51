import { decided, decideUnasked, modeLetsThrough } from "../decide/approvals.js";
import { sha256 } from "../digest.js";
import { refusal } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import { checkSize, LIMITS } from "../limits.js";
import { commandFor } from "../quote.js";
import { anyActs } from "../rules/acts.js";
import { objectionTo } from "../rules/deny.js";
import type { Call, RunState, Task } from "../state.js";
import { UNATTENDED } from "../unattended.js";
import { type Answer, ok, rejoin, type WorkerHandlers, type WorkerScope } from "./handler.js";
import type { Params } from "./schema.js";

/** A waiting call keeps its `acts` only up to this size. Rules that are added later cannot match a larger call. */
const KEPT_ACTS_CHARACTERS = 16 * 1024;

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
  const { effect, summary, input, acts = null } = params;
  const { allow, deny } = state.rules;
  // A call that will wait for a person is parsed too, so that a rule can be suggested to that person.
  const needsActs = allow.length + deny.length > 0 || !modeLetsThrough(state, task, effect);
  if (params.readable && !acts && needsActs) return { events: [], reply: { status: "unread" } };
  const objection = objectionTo(deny, acts ?? anyActs(null));
  if (params.unasked && !objection) return { events: [], reply: { status: "unopposed" } };
  checkSize("A held call's key", params.key ?? "", LIMITS.messageBytes);
  checkSize("A held call's summary", summary, LIMITS.messageBytes);
  checkSize("A held call", input, LIMITS.callInputBytes);
  const digest = sha256(input);
  const key = params.key ?? toolCallKey(task, digest);
  const last = task.calls.findLast((call) => call.key === key);
  const differs = last?.digest !== digest || last.effect !== effect;
  // A child's new work may use a key of its old work for another call.
  const outdated = differs && last && last.attempt < task.workSince;
  // A call that was denied only because the run was unattended may be asked again, as a person may be there by then.
  const isFree = outdated || last?.decision?.by === UNATTENDED;
  const standing =
    last && !isFree && ["pending", "approved", "denied"].includes(last.status) ? last : undefined;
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

  // If an earlier repeat expired or was withdrawn, the outcome of the call that was started is still unknown.
  const repeats =
    task.calls.findLast((call) => call.key === key && call.digest === digest && call.claim)?.id ?? null;
  const id = `a${state.counters.calls + 1}`;
  const expiresAtMs = nowMs + state.policy.expireAfterMs;
  const suspect = objection?.rule;
  const [decision] = objection?.certain
    ? [
        decided(task, id, "denied", `rule ${suspect}`, `The deny rule "${suspect}" forbids it.`, [
          objection.rule,
        ]),
      ]
    : decideUnasked(state, task, { id, effect, repeats, suspect, acts });
  if (params.ifDecided && !decision) return { events: [], reply: { status: "undecided" } };
  const isKept = !decision && acts && JSON.stringify(acts).length <= KEPT_ACTS_CHARACTERS;
  const request = { id, key, digest, effect, summary, input, expiresAtMs, repeats };
  const doubts = { ...(suspect && !objection.certain && { suspect }), ...(isKept && { acts }) };
  return {
    events: [
      attemptEvent(attempt, "approval.requested", { ...request, ...doubts }),
      ...(decision ? [decision] : []),
    ],
    reply: { id, status: decision?.data.status ?? "pending", repeats },
  };
}

export const callHandlers: WorkerHandlers<"hold" | "await-call" | "claim" | "executed" | "dialog-answered"> =
  {
    hold,
    "await-call": (scope, { id }) => {
      const call = ownCall(scope, id);
      const { status, decision, delivered, expiresAtMs } = call;
      if (status === "pending") {
        // If no runner is alive, only this request can expire the call or apply a new rule to it.
        if (scope.nowMs >= expiresAtMs) return { events: [decided(scope.task, id, "expired", "paneward")] };
        const unasked = decideUnasked(scope.state, scope.task, call);
        return { events: unasked.length > 0 ? unasked : rejoin(scope.attempt, call) };
      }
      const isRefusedUnasked = status === "denied" && (decision?.rules || decision?.by === UNATTENDED);
      const events = delivered ? [] : [attemptEvent(scope.attempt, "inbox.delivered", { id })];
      return {
        events,
        reply: { id, status, reason: decision?.reason ?? null, ...(isRefusedUnasked && { by: decision.by }) },
      };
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
