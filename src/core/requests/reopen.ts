import { belongsToPerson, hasOwnUi } from "../attendance.js";
import { conversationOf } from "../conversation.js";
import { refusal } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { commandFor } from "../quote.js";
import { hasEnded, keyOf, requireOneTask } from "../select.js";
import type { RunState, Task } from "../state.js";
import { requireBudget } from "./budget.js";
import { alreadyEnded, requireNotEnding } from "./control.js";
import { type OperatorHandlers, ok } from "./handler.js";
import { redo, tasksToRedo } from "./redo.js";
import { requireNeedsMet } from "./retry.js";
import { checkText } from "./talk.js";

function requireAgent(state: RunState, { plan: { id, kind } }: Task): void {
  if (kind === "agent") return;
  throw refusal(
    "no_conversation",
    `Task ${id} is a ${kind}, and has no conversation.`,
    commandFor(state, "logs", id),
  );
}

function reopen(state: RunState, task: Task, text: string | null): Draft {
  const { id } = task.plan;
  requireNotEnding(state);
  if (!task.attempts.some(({ agent }) => agent?.session)) {
    const message = `Task ${id} has no conversation to go on with (${task.phase}).`;
    throw refusal("conversation_gone", message, commandFor(state, "retry", id, "--force"));
  }
  // If one of its needs has ended without success, the reopened task would only be skipped.
  requireNeedsMet(state, task);
  requireBudget(state, task);
  const { name } = conversationOf(state, task);
  const busy = [...state.index.active].find((other) => conversationOf(state, other).name === name)?.plan.id;
  if (busy === undefined) return attemptEvent(keyOf(task), "task.reopened", { text });
  throw refusal(
    "conversation_busy",
    `The conversation of ${id} is going on in ${busy}.`,
    commandFor(state, "open", busy),
  );
}

/** Redoes the task's dependants, except those that are running. Those go on, and become stale. */
function redoDependants(state: RunState, task: Task): Draft[] {
  const { asked } = tasksToRedo(state, [task], [task]);
  return asked.filter((other) => other !== task && other.phase !== "active").map(redo);
}

export const reopenHandlers: OperatorHandlers<"open" | "revise" | "finish"> = {
  open: ({ state }, { task: id, move }) => {
    const task = requireOneTask(state, id, "open");
    requireAgent(state, task);
    if (hasEnded(task)) return ok(reopen(state, task, null));
    const attempt = task.attempts.at(-1);
    if (!move || task.phase !== "active" || task.stop !== null || !attempt || hasOwnUi(attempt)) return ok();
    return ok(attemptEvent(keyOf(task), "task.stop_requested", { next: "open" }));
  },

  revise: ({ state }, { task: id, text, afterAttempt, dependants }) => {
    checkText("A revision", text);
    const task = requireOneTask(state, id, "revise", "YOUR ADVICE");
    requireAgent(state, task);
    // This is the same request again, sent because its reply was lost.
    if (
      task.reopened?.afterAttempt === afterAttempt &&
      task.reopened.text === text &&
      (!hasEnded(task) || task.attempts.length > afterAttempt)
    )
      return ok();
    if (hasEnded(task))
      return ok(reopen(state, task, text), ...(dependants ? redoDependants(state, task) : []));
    const agent = task.attempts.at(-1)?.agent;
    const remedy = agent && belongsToPerson(agent) ? ["open", id] : ["steer", id, "YOUR MESSAGE"];
    throw refusal("task_live", `Task ${id} has not ended.`, commandFor(state, ...remedy));
  },

  finish: ({ state }, { task: id }) => {
    const task = requireOneTask(state, id, "finish");
    if (hasEnded(task)) throw alreadyEnded(state, task);
    const agent = task.attempts.at(-1)?.agent;
    if (
      task.plan.interactive ||
      task.next?.cause === "open" ||
      (agent && (belongsToPerson(agent) || agent.interrupted))
    )
      return ok(attemptEvent(keyOf(task), "task.finish_requested", {}));
    const message = `Task ${id} is not interactive, and ends by itself.`;
    throw refusal("not_interactive", message, `To stop it: ${commandFor(state, "cancel", id)}`);
  },
};
