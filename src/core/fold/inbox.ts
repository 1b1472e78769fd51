import type { inboxEvents } from "../events/inbox.js";
import { isHeard } from "../stage.js";
import type { Attempt, Task } from "../state.js";
import { type Folders, payload, type TaskScope } from "./folder.js";

export interface InboxScope extends TaskScope {
  /** The attempt that the event names, if what its worker says still counts. */
  speaker: Attempt | null;
}

export function inboxScope(scope: TaskScope, attempt: Attempt | undefined): InboxScope {
  return { ...scope, speaker: attempt && isHeard(attempt) ? attempt : null };
}

function withId<T extends { id: string }>(items: T[], id: string): T | undefined {
  return items.findLast((item) => item.id === id);
}

function askOf(task: Task, id: string) {
  return withId(task.calls, id) ?? withId(task.questions, id);
}

/** Takes the count from the id's own number, so that a damaged line cannot lead to an id being given out twice. */
function counted(count: number, id: string): number {
  return Math.max(count, Number(id.slice(1)) || 0);
}

export const inboxFolders: Folders<keyof typeof inboxEvents, InboxScope> = {
  "approval.requested": ({ state, task, speaker, atMs }, { input, inputFile, ...request }) => {
    state.counters.calls = counted(state.counters.calls, request.id);
    if (!speaker || withId(task.calls, request.id)) return;
    task.calls.push({
      ...request,
      attempt: speaker.attempt,
      awaited: true,
      input: payload(input, inputFile),
      requestedAtMs: atMs,
      status: "pending",
      decision: null,
      delivered: false,
      reported: false,
      claim: null,
      exitCode: null,
    });
  },
  "inbox.joined": ({ task, speaker }, { id }) => {
    const ask = askOf(task, id);
    if (ask && speaker) Object.assign(ask, { attempt: speaker.attempt, awaited: true });
  },
  "inbox.left": ({ task, speaker }, { id }) => {
    const ask = askOf(task, id);
    if (ask && ask.attempt === speaker?.attempt) ask.awaited = false;
  },
  "inbox.delivered": ({ task, speaker }, { id, to }) => {
    const message = withId(task.messages, id);
    const item = askOf(task, id) ?? message;
    if (!item || !speaker || item.delivered) return;
    item.delivered = true;
    if (message) message.takenBy = to ?? null;
  },
  "approval.decided": ({ task, atMs }, { id, status, by, reason, rules }) => {
    const call = withId(task.calls, id);
    if (call?.status !== "pending") return;
    call.status = status;
    call.decision = { by, atMs, reason: reason ?? null, ...(rules && { rules }) };
  },
  "approval.claimed": ({ task, speaker }, { id, claimer }) => {
    const call = withId(task.calls, id);
    if (call?.status === "approved" && speaker) call.claim ??= { attempt: speaker.attempt, claimer };
  },
  "approval.executed": ({ task, speaker }, { id, exitCode }) => {
    const call = withId(task.calls, id);
    if (call?.claim && call.claim.attempt === speaker?.attempt) call.exitCode ??= exitCode;
  },
  "question.asked": ({ state, task, speaker, atMs }, { id, text }) => {
    state.counters.questions = counted(state.counters.questions, id);
    if (!speaker || withId(task.questions, id)) return;
    task.questions.push({
      id,
      attempt: speaker.attempt,
      awaited: true,
      text,
      askedAtMs: atMs,
      status: "pending",
      answer: null,
      answeredBy: null,
      relayedTo: null,
      delivered: false,
      reported: false,
    });
  },
  "question.answered": ({ task }, { id, answer, by }) => {
    const question = withId(task.questions, id);
    if (question?.status !== "pending") return;
    Object.assign(question, { status: answer === null ? "cancelled" : "answered", answer, answeredBy: by });
  },
  "question.relayed": ({ state, speaker }, { id, child }) => {
    const question = withId(state.tasks.get(child)?.questions ?? [], id);
    if (question && speaker) question.relayedTo = speaker.attempt;
  },
  "message.sent": ({ task }, { id, text }) => {
    if (!withId(task.messages, id)) task.messages.push({ id, text, delivered: false, takenBy: null });
  },
  "child.awaited": ({ speaker }, { child }) => {
    if (speaker && !speaker.awaiting.includes(child)) speaker.awaiting.push(child);
  },
  "child.returned": ({ state, speaker }, { child, ended }) => {
    const task = state.tasks.get(child);
    if (!speaker || !task) return;
    speaker.awaiting = speaker.awaiting.filter((id) => id !== child);
    task.returned ||= ended;
  },
};
