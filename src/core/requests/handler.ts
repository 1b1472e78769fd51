import { refusal } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import type { TaskPlan } from "../events/task.js";
import { commandFor } from "../quote.js";
import type { Attempt, Call, Question, RunState, Task } from "../state.js";
import type { Method, OperatorMethod, Params, Reply, WorkerMethod } from "./schema.js";

/** With no `reply`, the request is decided again whenever the state changes. A handler refuses by throwing. */
export interface Answer<M extends Method = Method> {
  events: Draft[];
  reply?: Reply<M>;
}

/** What a request may need from outside the core. */
export interface RequestContext {
  nowMs: number;
  /** Validates a task that is to be added. */
  planTask(id: string, input: Record<string, unknown>, parent: Task | null): TaskPlan;
  /** The surface that an `unlock` leads to. */
  providerFor(params: Params<"unlock">): string | null;
}

interface Scope extends RequestContext {
  state: RunState;
  requestId: string;
}

export interface WorkerScope extends Scope {
  task: Task;
  attempt: Attempt;
}

export interface OperatorScope extends Scope {
  /** Who is asking, as the journal will record it. */
  by: string;
  /** The task whose live worker is asking. Null when the operator is asking. */
  worker: Task | null;
}

export type WorkerHandlers<M extends WorkerMethod> = {
  [Name in M]: (scope: WorkerScope, params: Params<Name>) => Answer<Name>;
};

export type OperatorHandlers<M extends OperatorMethod> = {
  [Name in M]: (scope: OperatorScope, params: Params<Name>) => Answer<Name>;
};

export function ok(...events: Draft[]): { events: Draft[]; reply: Record<string, never> } {
  return { events, reply: {} };
}

/** Records that a process is waiting again for a call or a question, after `inbox.left`. */
export function rejoin(attempt: Attempt, { id, awaited }: Call | Question): Draft[] {
  return awaited ? [] : [attemptEvent(attempt, "inbox.joined", { id })];
}

export function notForWorkers(state: RunState): Error {
  return refusal(
    "operator_only",
    "Only the operator may do that, and this command carries the token of one of the run's workers.",
    `Ask a person to run it from their own shell; ${commandFor(state, "status")} shows what is waiting.`,
  );
}

/** A task that is being stopped may not start anything that would outlive the task. */
export function requireNotStopping(task: Task | null): void {
  if (task?.stop) throw refusal("task_stopping", "This task is being stopped.", "Stop working.");
}

/** Lets a worker act on its own children, and on no other task. */
export function requireAuthority({ state, worker }: OperatorScope, task: Task | null): void {
  if (worker && task?.parent !== worker.plan.id) throw notForWorkers(state);
}
