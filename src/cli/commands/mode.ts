import { usageError } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { didYouMean } from "../../core/suggest.js";
import { APPROVAL_MODES, type ApprovalMode } from "../../core/team.js";
import { chosenRun } from "../chosen-run.js";
import { type Invocation, report } from "../invocation.js";

function parseMode(word: string): ApprovalMode | null {
  if (["default", "clear"].includes(word.toLowerCase())) return null;
  const mode = APPROVAL_MODES.find((known) => known === word.toLowerCase());
  if (mode) return mode;
  throw usageError(
    "unknown_mode",
    `"${word}" is no approval mode.${didYouMean(word, APPROVAL_MODES)}`,
    `Choose from: ${APPROVAL_MODES.join(", ")}, or default to clear an earlier choice.`,
  );
}

export default async function mode(invocation: Invocation): Promise<number> {
  const [word = "", taskId] = invocation.args;
  const wanted = parseMode(word);
  const run = chosenRun(invocation, "change live");
  const holds = await run.setMode(wanted, taskId);
  const subject = taskId === undefined ? `run ${run.id}` : harmlessLine(taskId);
  const why = (wanted ?? holds) === holds ? "" : ", because a child's is never looser than its parent's";
  return report(
    invocation,
    { runId: run.id, taskId: taskId ?? null, mode: holds },
    `The mode of ${subject} is ${holds}${why}.`,
  );
}
