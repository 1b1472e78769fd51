import { isoTime } from "../format.js";
import type { Call, Payload, Question, Task } from "../state.js";
import type { ApprovalStatus, QuestionStatus } from "./types.js";

export type ReadPayload = (payload: Payload) => string;

function approvalStatus(task: Task, call: Call, read: ReadPayload): ApprovalStatus {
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

/** Ids count up through the run, so their order is the journal's. */
function oldestFirst<T extends { id: string }>(items: T[]): T[] {
  return items.sort((a, b) => Number(a.id.slice(1)) - Number(b.id.slice(1)));
}

/** The calls and questions of some tasks whose status passes `keep`. */
export function inboxOf(
  tasks: Iterable<Task>,
  keep: (status: Call["status"] | Question["status"]) => boolean,
  read: ReadPayload,
): { approvals: ApprovalStatus[]; questions: QuestionStatus[] } {
  const all = [...tasks];
  const kept = <T extends Call | Question>(asks: T[]): T[] => asks.filter((ask) => keep(ask.status));
  return {
    approvals: oldestFirst(
      all.flatMap((task) => kept(task.calls).map((call) => approvalStatus(task, call, read))),
    ),
    questions: oldestFirst(
      all.flatMap((task) => kept(task.questions).map((asked) => questionStatus(task, asked))),
    ),
  };
}
