import { isIdle } from "./attendance.js";
import type { Problem } from "./errors.js";
import { attemptEvent } from "./events/draft.js";
import type { Draft } from "./events/index.js";
import { commandFor } from "./quote.js";
import { keyOf, parentOf } from "./select.js";
import { isHeard } from "./stage.js";
import type { Attempt, Call, Question, RunState, Task } from "./state.js";

/** Recorded as the decider when an unattended run refuses a call or a question that needs a person. */
export const UNATTENDED = "--unattended";

const LONGEST_QUOTE = 120;

/**
 * Whether the parent's agent may still answer its child's question.
 * That chance ends once the agent has heard the question and gone back to waiting.
 */
function parentMayAnswer(state: RunState, task: Task, { relayedTo }: Pick<Question, "relayedTo">): boolean {
  const parent = parentOf(state, task)?.attempts.at(-1);
  if (!parent?.agent || !isHeard(parent) || parent.exit) return false;
  return relayedTo !== parent.attempt || parent.awaiting.length === 0;
}

/** In an unattended run, withdraws a question that only a person could answer. */
export function turnAway(state: RunState, task: Task, question: Pick<Question, "id" | "relayedTo">): Draft[] {
  return state.unattended && !parentMayAnswer(state, task, question)
    ? [nobodyAnswers(task, question.id)]
    : [];
}

export function nobodyAnswers(task: Task, id: string): Draft {
  return attemptEvent(keyOf(task), "question.answered", { id, answer: null, by: UNATTENDED });
}

/**
 * In an unattended run, ends a worker that cannot go on without a person at its terminal.
 * A worker that a person has opened or typed into is left alone.
 */
export function giveUpWaiting(state: RunState, task: Task, attempt: Attempt): Draft | null {
  const { agent, block, cause } = attempt;
  if (!state.unattended || cause === "open" || agent?.takenOver || attempt.exit) return null;
  const wantsPrompt = task.plan.interactive && agent && isIdle(agent) && !task.finishing;
  const wait =
    (block?.on === "keys" ? block.message : agent?.dialog) ??
    (wantsPrompt && "It waits for a person's prompt.");
  if (!wait) return null;
  const message = `${wait} Nobody is there, since the run is unattended.`;
  const error = { code: "unattended", message, remedy: "", needsPerson: true };
  return attemptEvent(attempt, "worker.completed", { exitCode: null, error });
}

/**
 * The calls and questions that were refused because the run is unattended.
 * Only those count that came since the task last started afresh, or since a person last sent it back.
 */
function turnedAway(task: Task): (Call | Question)[] {
  const afresh = task.attempts.findLast(({ cause }) =>
    ["asked", "retry", "revise", "open"].includes(cause ?? ""),
  );
  const calls = task.calls.filter(({ decision }) => decision?.by === UNATTENDED);
  const questions = task.questions.filter(({ answeredBy }) => answeredBy === UNATTENDED);
  return [...calls, ...questions].filter(({ attempt }) => attempt >= (afresh?.attempt ?? 0));
}

/** Why the task needs attention, if it had a call or a question for a person and nobody was there. */
export function wantOfPerson(state: RunState, task: Task): Problem | null {
  const [first, ...others] = turnedAway(task);
  if (!first) return null;
  const [verb, text] = "key" in first ? ["wanted approval for", first.summary] : ["asked", first.text];
  const quote = JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return {
    code: "unattended",
    message: `It ${verb} ${quote} (${first.id}${more}), and nobody was there.`,
    remedy: commandFor(state, "retry", task.plan.id),
  };
}
