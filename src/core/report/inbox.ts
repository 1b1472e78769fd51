import { usageError } from "../errors.js";
import { isoTime } from "../format.js";
import { suggestRules } from "../rules/suggest.js";
import type { Call, Payload, Question, Task } from "../state.js";
import type { ApprovalStatus, QuestionStatus } from "./types.js";

export type ReadPayload = (payload: Payload) => string;

function approvalStatus(task: Task, call: Call, read: ReadPayload, allow: string[]): ApprovalStatus {
  const { id, key, effect, summary, status, decision, exitCode } = call;
  return {
    id,
    taskId: task.plan.id,
    parent: task.parent,
    key,
    effect,
    summary,
    input: read(call.input),
    status,
    requestedAt: isoTime(call.requestedAtMs),
    expiresAt: isoTime(call.expiresAtMs),
    decidedBy: decision?.by ?? null,
    decidedAt: decision ? isoTime(decision.atMs) : null,
    reason: decision?.reason ?? null,
    rules: decision?.rules ?? [],
    suspect: call.suspect ?? null,
    suggestedRules:
      status === "pending" && call.acts && !call.suspect && !call.repeats
        ? suggestRules(allow, call.acts)
        : [],
    repeats: call.repeats ?? null,
    exitCode,
  };
}

function questionStatus(
  task: Task,
  { id, text, answer, status, askedAtMs, answeredBy }: Question,
): QuestionStatus {
  return {
    id,
    taskId: task.plan.id,
    parent: task.parent,
    text,
    answer,
    status,
    askedAt: isoTime(askedAtMs),
    answeredBy,
  };
}

function numberOf({ id }: { id: string }): number {
  return Number(id.slice(1));
}

/** Ids count up through the run, so their order is the journal's. */
function oldestFirst<T extends { id: string }>(items: T[]): T[] {
  return items.sort((a, b) => numberOf(a) - numberOf(b));
}

/** The calls and questions of the given tasks. `keep` selects them by their status. */
export function inboxOf(
  tasks: Iterable<Task>,
  keep: (status: Call["status"] | Question["status"]) => boolean,
  read: ReadPayload,
  allow: string[] = [],
): { approvals: ApprovalStatus[]; questions: QuestionStatus[] } {
  const all = [...tasks];
  const kept = <T extends Call | Question>(asks: T[]): T[] => asks.filter((ask) => keep(ask.status));
  return {
    approvals: oldestFirst(
      all.flatMap((task) => kept(task.calls).map((call) => approvalStatus(task, call, read, allow))),
    ),
    questions: oldestFirst(
      all.flatMap((task) => kept(task.questions).map((asked) => questionStatus(task, asked))),
    ),
  };
}

export type Inbox = ReturnType<typeof inboxOf>;

/**
 * The oldest `limit` calls and questions past a cursor, and the cursor for the rest if there are more.
 * A cursor names the last call and the last question shown, so it stays valid while others are decided or added.
 */
export function pageOf(
  inbox: Inbox,
  cursor = "a0-q0",
  limit = Infinity,
): Inbox & { next: string | null; end: string } {
  const [, call, question] = /^a(\d+)-q(\d+)$/.exec(cursor) ?? [];
  if (!call || !question) {
    throw usageError(
      "bad_usage",
      `"${cursor}" is no cursor.`,
      "Give the cursor that the page before ended with.",
    );
  }
  const approvals = inbox.approvals.filter((item) => numberOf(item) > Number(call));
  const questions = inbox.questions.filter((item) => numberOf(item) > Number(question));
  const page = interleaved({ approvals, questions }).slice(0, limit);
  const shown = {
    approvals: page.filter((item) => "key" in item),
    questions: page.filter((item) => "text" in item),
  };
  const last = [shown.approvals.at(-1)?.id ?? `a${call}`, shown.questions.at(-1)?.id ?? `q${question}`];
  const end = last.join("-");
  return { ...shown, end, next: page.length < approvals.length + questions.length ? end : null };
}

/** Calls and questions in one list. Each kind keeps its own order, even if the clock has been set back. */
export function interleaved({ approvals, questions }: Inbox): (ApprovalStatus | QuestionStatus)[] {
  const merged: (ApprovalStatus | QuestionStatus)[] = [];
  let taken = 0;
  for (const call of approvals) {
    for (let asked = questions[taken]; asked && asked.askedAt < call.requestedAt; asked = questions[++taken])
      merged.push(asked);
    merged.push(call);
  }
  return merged.concat(questions.slice(taken));
}
