import { harmless, harmlessLine } from "../../core/plain-text.js";
import { commandFor, type RunAddress } from "../../core/quote.js";
import { describeSuspicion, describeTask } from "../../core/report/facts.js";
import type { ApprovalStatus, QuestionStatus } from "../../core/report/types.js";
import { diffRows } from "./diff.js";
import type { Paint } from "./style.js";
import { wrap } from "./width.js";

const MARGIN_WIDTH = 6;

/** Puts a margin before a worker's text, so that none of its lines can pass for a line of paneward's. */
export function quoted(text: string, paint: Paint, width?: number): string[] {
  const lines = width ? wrap(text, width - MARGIN_WIDTH) : harmless(text).split("\n");
  return lines.map((line) => `    ${paint("dim", "│")} ${line}`);
}

export function remedyLine(remedy: string, paint: Paint): string {
  return `    ${paint("dim", "→")} ${harmlessLine(remedy)}`;
}

function asker({ taskId, parent }: { taskId: string; parent: string | null }): string {
  return harmlessLine(describeTask(taskId, parent));
}

function callLines({ summary, input, diff }: ApprovalStatus, paint: Paint): string[] {
  if (diff === undefined) return input === summary ? [] : quoted(input, paint);
  return diffRows(diff).map(([text, tone]) => `    ${paint("dim", "│")} ${tone ? paint(tone, text) : text}`);
}

/** A held call in full, and while it is pending, the commands that decide it. */
export function approvalLines(run: RunAddress, call: ApprovalStatus, paint: Paint): string[] {
  const { id, status, summary, effect, repeats, decidedBy, decidedAt, reason, suspect, suggestedRules } =
    call;
  const like = suggestedRules.flatMap((rule) => ["--like", rule]);
  const pending = status === "pending";
  const state = pending
    ? paint("yellow", "wants approval")
    : `${status} by ${harmlessLine(decidedBy ?? "")} at ${decidedAt}`;
  return [
    `${paint("bold", id)} ${asker(call)} ${state} (${effect}): ${harmlessLine(summary)}`,
    ...callLines(call, paint),
    ...(repeats
      ? [`    It was started once under ${repeats}, and its outcome is unknown. Check before approving.`]
      : []),
    ...(pending && suspect ? [`    ${harmlessLine(describeSuspicion(suspect))}`] : []),
    ...(reason ? [`    ${harmlessLine(reason)}`] : []),
    ...(pending ? ["approve", "deny"].map((verb) => remedyLine(commandFor(run, verb, id), paint)) : []),
    ...(like.length > 0 ? [remedyLine(commandFor(run, "approve", id, ...like), paint)] : []),
  ];
}

export function questionLines(run: RunAddress, question: QuestionStatus, paint: Paint): string[] {
  const { id, status, text, answer, answeredBy } = question;
  const head = `${paint("bold", id)} ${asker(question)} ${status === "pending" ? paint("yellow", "asks") : `asked (${status})`}:`;
  const reply =
    answer === null ? [] : [`    ${harmlessLine(answeredBy ?? "")} answered:`, ...quoted(answer, paint)];
  const remedy =
    status === "pending" ? [remedyLine(commandFor(run, "answer", id, "YOUR ANSWER"), paint)] : [];
  return [head, ...quoted(text, paint), ...reply, ...remedy];
}
