import { budgetObstacle } from "../budget.js";
import { decided } from "../decide/approvals.js";
import { refusal, usageError } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { checkSize, LIMITS } from "../limits.js";
import { commandFor } from "../quote.js";
import { hasEnded, keyOf, membersOrSelf, requireOneTask, requireTask } from "../select.js";
import type { Question, RunState, Task } from "../state.js";
import { nobodyAnswers, turnAway, UNATTENDED } from "../unattended.js";
import { alreadyEnded } from "./control.js";
import {
  type OperatorHandlers,
  ok,
  rejoin,
  requireAuthority,
  type WorkerHandlers,
  type WorkerScope,
} from "./handler.js";

export function checkText(what: string, text: string): void {
  if (text.trim() === "") throw usageError("bad_usage", `${what} may not be empty.`, "Give its text.");
  checkSize(what, text, LIMITS.messageBytes);
}

export function findQuestion(
  state: RunState,
  tasks: Iterable<Task>,
  id: string,
): { task: Task; question: Question } {
  for (const task of tasks) {
    const question = task.questions.find((candidate) => candidate.id === id);
    if (question) return { task, question };
  }
  throw refusal("unknown_question", `No question has the id "${id}".`, commandFor(state, "approvals"));
}

export function alreadyAnswered(state: RunState, { id, status, answeredBy }: Question): Error {
  const message = `Question ${id} is already ${status} (by ${answeredBy}).`;
  return refusal("already_answered", message, commandFor(state, "approvals"));
}

export function takeMessages({ state, task, attempt, requestId }: WorkerScope): {
  events: Draft[];
  messages: string[];
} {
  // An agent that a budget keeps from calling its model would never read the messages.
  const mayRead = budgetObstacle(state, task) === null;
  const taken = task.messages.filter(({ delivered, takenBy }) =>
    delivered ? takenBy === requestId : mayRead,
  );
  return {
    events: taken
      .filter(({ delivered }) => !delivered)
      .map(({ id }) => attemptEvent(attempt, "inbox.delivered", { id, to: requestId })),
    messages: taken.map(({ text }) => text),
  };
}

export const listenHandlers: WorkerHandlers<"ask" | "ask-in-dialog" | "await-answer" | "inbox"> = {
  ask: ({ state, task, attempt }, { text }) => {
    checkText("A question", text);
    // A later attempt that asks the same question gets the same answer.
    // An attempt that has already had the answer asks anew.
    const same = task.questions.findLast(
      (question) => question.text === text && question.status !== "cancelled",
    );
    if (same && (!same.delivered || same.attempt !== attempt.attempt)) {
      const events =
        same.attempt === attempt.attempt ? [] : [attemptEvent(attempt, "inbox.joined", { id: same.id })];
      return { events, reply: { id: same.id } };
    }
    const id = `q${state.counters.questions + 1}`;
    const asked = attemptEvent(attempt, "question.asked", { id, text });
    return { events: [asked, ...turnAway(state, task, { id, relayedTo: null })], reply: { id } };
  },
  "ask-in-dialog": ({ state, task, attempt }, { text }) => {
    if (!state.unattended || attempt.agent?.takenOver) return { events: [], reply: { unattended: false } };
    const id = `q${state.counters.questions + 1}`;
    const events = [
      attemptEvent(attempt, "question.asked", { id, text }),
      nobodyAnswers(task, id),
      attemptEvent(attempt, "inbox.delivered", { id }),
    ];
    return { events, reply: { unattended: true } };
  },
  "await-answer": ({ state, task, attempt }, { id }) => {
    const { question } = findQuestion(state, [task], id);
    const { status, answer, delivered } = question;
    if (status === "pending") return { events: rejoin(attempt, question) };
    return {
      events: delivered ? [] : [attemptEvent(attempt, "inbox.delivered", { id })],
      reply: { answer, ...(question.answeredBy === UNATTENDED && { unattended: true as const }) },
    };
  },
  inbox: (scope) => {
    const { events, messages } = takeMessages(scope);
    return { events, reply: { messages } };
  },
};

export const tellHandlers: OperatorHandlers<"answer" | "steer"> = {
  answer: (scope, { id, text }) => {
    const { state, by } = scope;
    checkSize("An answer", text, LIMITS.messageBytes);
    const { task, question } = findQuestion(state, state.tasks.values(), id);
    requireAuthority(scope, task);
    if (question.status !== "pending") throw alreadyAnswered(state, question);
    if (hasEnded(task)) throw alreadyEnded(state, task);
    return ok(attemptEvent(keyOf(task), "question.answered", { id, answer: text, by }));
  },
  steer: (scope, { task: taskId, text }) => {
    const { state, by, requestId } = scope;
    checkText("A message", text);
    const task = requireTask(state, taskId);
    requireAuthority(scope, task);
    const id = `m-${requestId}`;
    const hearers = membersOrSelf(state, task);
    if (hearers.some(({ messages }) => messages.some((message) => message.id === id))) return ok();
    if (hasEnded(task)) throw alreadyEnded(state, task);
    if (hearers[0] === task) requireOneTask(state, taskId, "steer");
    if (task.plan.kind === "job") {
      const message = `Task ${taskId} is an external job, which takes no steering messages.`;
      throw refusal("not_steerable", message, "Send a further prompt from a task with followUp.");
    }
    // The message comes first, so that a worker who is told "superseded" finds it in its inbox.
    const tell = (hearer: Task): Draft[] => [
      attemptEvent(keyOf(hearer), "message.sent", { id, text, by }),
      ...hearer.calls
        .filter((call) => call.status === "pending")
        .map((call) => decided(hearer, call.id, "superseded", by, "A steering message replaces this call.")),
    ];
    return { events: hearers.filter((hearer) => !hasEnded(hearer)).flatMap(tell), reply: {} };
  },
};
