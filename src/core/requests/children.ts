import { childNamed, idForChild } from "../child-names.js";
import { digestOfWork, takesNewWork } from "../child-work.js";
import { refusal } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import type { TaskPlan } from "../events/task.js";
import { LIMITS } from "../limits.js";
import { commandFor } from "../quote.js";
import { hasEnded, keyOf, liveChildren, parentOf, requireTask } from "../select.js";
import { requireNoDeadlock } from "../services.js";
import type { Attempt, RunState, Task } from "../state.js";
import { requireUnfinished } from "./control.js";
import {
  type OperatorHandlers,
  ok,
  type RequestContext,
  requireNotStopping,
  type WorkerHandlers,
  type WorkerScope,
} from "./handler.js";
import { requireNeedsMet } from "./retry.js";
import type { ChildQuestion } from "./schema.js";

function ancestorsOf(state: RunState, task: Task): Task[] {
  const parent = parentOf(state, task);
  return parent ? [parent, ...ancestorsOf(state, parent)] : [];
}

function requireNotCancelling(state: RunState): void {
  if (state.cancelling) {
    throw refusal("run_ending", `Run ${state.runId} is being cancelled.`, commandFor(state, "status"));
  }
}

function checkRoom(state: RunState, id: string): void {
  requireNotCancelling(state);
  if (state.tasks.size >= LIMITS.tasks) {
    throw refusal("too_many_tasks", `A run may hold ${LIMITS.tasks} tasks.`, `Put ${id} in another run.`);
  }
}

/** A child's keys, with each sibling in `needs` given by its id. Malformed needs are left for validation to report. */
function withSiblingIds(
  state: RunState,
  parent: Task,
  input: Record<string, unknown>,
): Record<string, unknown> {
  if (!input.needs) return input;
  const idOf = (need: unknown): unknown =>
    (typeof need === "string" && childNamed(state, parent, need.trim())?.plan.id) || need;
  return { ...input, needs: Array.isArray(input.needs) ? input.needs.map(idOf) : idOf(input.needs) };
}

/**
 * Plans an added task. Beside the keys of a team file, the task may have `optional`.
 * Every child of an optional task is optional too.
 */
function planAdded(
  { planTask }: RequestContext,
  id: string,
  { optional = false, ...keys }: Record<string, unknown>,
  parent: Task | null,
): TaskPlan {
  if (typeof optional !== "boolean")
    throw refusal(
      "bad_option",
      `The key optional of ${id} is neither true nor false.`,
      "Write: optional: true",
    );
  const plan = planTask(id, keys, parent);
  if (parent && (plan.group || plan.service || plan.after)) {
    const message = `A child task cannot have each, ready or after, and ${id} has one of them.`;
    throw refusal("bad_option", message, "Add a child for each piece of work, and wait for those.");
  }
  return { ...plan, ...((optional || parent?.plan.optional) && { optional: true }) };
}

/** Queues a child again with other work. The child keeps its needs and its worktree. */
function giveNewWork(scope: WorkerScope, child: Task, input: Record<string, unknown>): Draft {
  const { state, task } = scope;
  const { id, name, needs, worktree } = child.plan;
  requireNotCancelling(state);
  requireNotStopping(task);
  const wanted = new Set([withSiblingIds(state, task, input).needs ?? needs].flat());
  if (wanted.size !== needs.length || !needs.every((need) => wanted.has(need))) {
    const message = `Child task ${id} keeps the needs that it was added with: ${needs.join(", ") || "none"}.`;
    throw refusal("bad_need", message, "Leave the needs out, or add the work under another id.");
  }
  requireNeedsMet(state, child);
  const planned = planAdded(scope, id, { ...input, needs, ...(worktree && { worktree }) }, task);
  const plan = { ...planned, ...(name !== undefined && { name }), workDigest: digestOfWork(input) };
  return attemptEvent(keyOf(child), "task.retried", { plan });
}

/**
 * Ends the parent's waits for children, so the parent takes up a slot again. A wait that goes on frees the slot again.
 */
export function stopWaiting(attempt: Attempt): Draft[] {
  return attempt.awaiting.map((child) => attemptEvent(attempt, "child.returned", { child, ended: false }));
}

/**
 * Puts the children's pending questions to their parent.
 * An attempt hears each question only once, so the parent can leave a question to the operator and wait again.
 */
export function relayQuestions({ state, task, attempt }: WorkerScope): {
  events: Draft[];
  questions: ChildQuestion[];
} {
  const questions = liveChildren(state, task).flatMap((child) =>
    child.questions
      .filter(({ status, relayedTo }) => status === "pending" && relayedTo !== attempt.attempt)
      .map(({ id, text }) => ({ id, taskId: child.plan.id, text })),
  );
  const relayed = questions.map(({ id, taskId }) =>
    attemptEvent(attempt, "question.relayed", { id, child: taskId }),
  );
  return { events: questions.length > 0 ? [...relayed, ...stopWaiting(attempt)] : [], questions };
}

export const childHandlers: WorkerHandlers<"add-child" | "await-child" | "stop-waiting"> = {
  "add-child": (scope, { id: name, task: input }) => {
    const { state, task } = scope;
    const existing = childNamed(state, task, name);
    if (existing) {
      const events = takesNewWork(existing, input) ? [giveNewWork(scope, existing, input)] : [];
      return { events, reply: { id: existing.plan.id, created: events.length > 0 } };
    }
    checkRoom(state, name);
    requireNotStopping(task);
    if (task.children.length >= LIMITS.childrenPerParent) {
      const message = `A task may have ${LIMITS.childrenPerParent} children.`;
      throw refusal("too_many_children", message, "Give each child a larger share of the work.");
    }
    if (ancestorsOf(state, task).length >= LIMITS.childDepth) {
      throw refusal(
        "too_deep",
        `Child tasks may go ${LIMITS.childDepth} deep.`,
        "Do this part in this task.",
      );
    }
    const id = idForChild(state, task, name);
    const plan = {
      ...planAdded(scope, id, withSiblingIds(state, task, input), task),
      ...(id !== name && { name }),
      workDigest: digestOfWork(input),
    };
    const stranger = plan.needs.find((need) => !task.children.includes(need));
    if (stranger !== undefined) {
      // Any other need could lead back to the parent, which may be waiting for this child.
      throw refusal(
        "bad_need",
        `A child may need only its siblings, and ${stranger} is none.`,
        "Drop that need.",
      );
    }
    const added = attemptEvent({ taskId: plan.id, attempt: 0 }, "task.added", { plan, parent: task.plan.id });
    return { events: [added], reply: { id: plan.id, created: true } };
  },
  "await-child": (scope, { id }) => {
    const { state, task, attempt } = scope;
    const child = childNamed(state, task, id) ?? requireTask(state, id);
    if (child.parent !== task.plan.id) {
      throw refusal(
        "not_a_child",
        `Task ${id} is no child of ${task.plan.id}.`,
        "Wait only for tasks that you added.",
      );
    }
    const childId = child.plan.id;
    if (hasEnded(child)) {
      const returned = attemptEvent(attempt, "child.returned", { child: childId, ended: true });
      return { events: [returned], reply: { questions: [] } };
    }
    // Questions of every child are relayed, because the awaited child may need a sibling that is asking.
    const { events, questions } = relayQuestions(scope);
    if (questions.length > 0) return { events, reply: { questions } };
    const isNew = !attempt.awaiting.includes(childId);
    return { events: isNew ? [attemptEvent(attempt, "child.awaited", { child: childId })] : [] };
  },
  "stop-waiting": ({ attempt }) => ok(...stopWaiting(attempt)),
};

export const addTaskHandlers: OperatorHandlers<"add-task" | "respawn"> = {
  respawn: ({ state, planTask }, { id, task: input }) => {
    requireUnfinished(state);
    const task = requireTask(state, id);
    if (!hasEnded(task)) return { events: [], reply: {} };
    checkRoom(state, id);
    const retried = attemptEvent(keyOf(task), "task.retried", { plan: planTask(id, input, null) });
    return { events: [retried], reply: {} };
  },
  "add-task": (scope, { id, task: input }) => {
    const { state } = scope;
    requireUnfinished(state);
    if (state.tasks.has(id)) return { events: [], reply: { id, created: false } };
    checkRoom(state, id);
    const plan = planAdded(scope, id, input, null);
    requireNoDeadlock(state, plan);
    const added = attemptEvent({ taskId: plan.id, attempt: 0 }, "task.added", { plan, parent: null });
    return { events: [added], reply: { id: plan.id, created: true } };
  },
};
