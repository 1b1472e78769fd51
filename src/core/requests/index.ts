import { sha256 } from "../digest.js";
import { refusal } from "../errors.js";
import { isHeard } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";
import { agentHandlers } from "./agents.js";
import { budgetHandlers, spendHandlers } from "./budget.js";
import { callHandlers, findCall } from "./calls.js";
import { addTaskHandlers, childHandlers } from "./children.js";
import { controlHandlers, missedStop } from "./control.js";
import { alreadyDecided, decisionHandlers } from "./decisions.js";
import { type Answer, notForWorkers, type RequestContext } from "./handler.js";
import { reopenHandlers } from "./reopen.js";
import { reportHandlers } from "./reports.js";
import { retryHandlers } from "./retry.js";
import type { Method, Reply, Request } from "./schema.js";
import { alreadyAnswered, findQuestion, listenHandlers, tellHandlers } from "./talk.js";

const workerHandlers = {
  ...reportHandlers,
  ...callHandlers,
  ...listenHandlers,
  ...childHandlers,
  ...agentHandlers,
  ...spendHandlers,
};
const operatorHandlers = {
  ...controlHandlers,
  ...retryHandlers,
  ...budgetHandlers,
  ...decisionHandlers,
  ...tellHandlers,
  ...reopenHandlers,
  ...addTaskHandlers,
};

/** The operator's requests that a parent may also make, about its own children. */
const PARENTAL: readonly Method[] = ["cancel", "answer", "steer", "retry", "retry-tasks"];

function holderOf(state: RunState, token: string | null): { task: Task; attempt: Attempt } | null {
  if (!token) return null;
  const hash = sha256(token);
  for (const tasks of [state.index.active, state.tasks.values()]) {
    for (const task of tasks) {
      const attempt = task.attempts.findLast(({ tokenHash }) => tokenHash === hash);
      if (attempt) return { task, attempt };
    }
  }
  return null;
}

function tokenRefused(attempt: Attempt | undefined): Error {
  return refusal(
    "token_refused",
    attempt
      ? `The token of ${attempt.taskId}'s attempt ${attempt.attempt} is revoked: that attempt is over.`
      : "The token does not belong to this run.",
    "Stop working. If the task is to go on, a newer attempt has it.",
  );
}

export function isWorkerMethod(method: Method): boolean {
  return method in workerHandlers;
}

/** The live attempt that a token belongs to. */
export function requireWorker(state: RunState, token: string | null): { task: Task; attempt: Attempt } {
  const holder = holderOf(state, token);
  if (!holder || !isHeard(holder.attempt)) throw tokenRefused(holder?.attempt);
  return holder;
}

export function requireOperator(state: RunState, token: string | null): void {
  if (holderOf(state, token)) throw notForWorkers(state);
}

/** These methods hand something to one caller only. A repeat of the same request gets the same reply. */
const FIRST_COME: readonly Method[] = ["claim", "inbox"];

/**
 * Whether the request must be decided again after its `events` are appended.
 * Another process may have appended just before, and then only the folded state says which caller won.
 */
export function mustAskAgain({ method }: Request, events: Answer["events"]): boolean {
  return events.length > 0 && FIRST_COME.includes(method);
}

/** The refusal for a person's decision or order, if an event that was appended just before made it void. */
export function refusalIfOvertaken(state: RunState, request: Request, reply: unknown): Error | null {
  if (request.method === "decide") {
    const { call } = findCall(state, request.params.id);
    return call.status === (reply as Reply<"decide">).status ? null : alreadyDecided(state, call);
  }
  if (request.method === "decide-calls") {
    for (const { id, status } of (reply as Reply<"decide-calls">).decisions) {
      const { call } = findCall(state, id);
      if (call.status !== status) return alreadyDecided(state, call);
    }
  }
  if (request.method === "cancel" || request.method === "retry") {
    const { task } = request.params;
    return typeof task === "string" ? missedStop(state, request.method, task) : null;
  }
  if (request.method === "retry-tasks") {
    const { tasks } = reply as Reply<"retry-tasks">;
    return tasks.map((id) => missedStop(state, "retry", id)).find(Boolean) ?? null;
  }
  if (request.method !== "answer") return null;
  const { question } = findQuestion(state, state.tasks.values(), request.params.id);
  return question.answer === request.params.text ? null : alreadyAnswered(state, question);
}

type AnyHandler = (scope: object, params: unknown) => Answer;

/** Decides one request. The caller appends the events before it sends the reply. */
export function answerRequest(state: RunState, request: Request, context: RequestContext): Answer {
  const { method, params, requestId } = request;
  const scope = { ...context, state, requestId };
  if (isWorkerMethod(method)) {
    const handler = workerHandlers[method as keyof typeof workerHandlers] as AnyHandler;
    return handler({ ...scope, ...requireWorker(state, request.token) }, params);
  }
  if (!PARENTAL.includes(method)) requireOperator(state, request.token);
  const worker = holderOf(state, request.token) && requireWorker(state, request.token).task;
  const handler = operatorHandlers[method as keyof typeof operatorHandlers] as AnyHandler;
  return handler({ ...scope, worker, by: worker ? `task ${worker.plan.id}` : request.user }, params);
}
