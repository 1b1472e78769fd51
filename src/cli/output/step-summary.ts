import { appendFileSync } from "node:fs";
import { messageOf } from "../../core/errors.js";
import { plural } from "../../core/format.js";
import { harmlessLine } from "../../core/plain-text.js";
import { fence } from "../../core/quote.js";
import { describeCounts, describeUsage, elapsedOf, statusWords } from "../../core/report/facts.js";
import { countStatuses } from "../../core/report/status.js";
import type { RunStatus, TaskStatus } from "../../core/report/types.js";
import { warn } from "../invocation.js";
import { detailOf } from "../render/status.js";
import { LOOKS } from "../render/style.js";

// GitHub drops a step's summary that is over 1 MiB. These limits keep a summary well under that size.
const MOST_ROWS = 200;
const MOST_FAILURES = 20;
const LONGEST_TEXT = 300;

const cut = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text);

/** Escapes text, so that Markdown makes no link, picture, tag or table cell of it. */
const plain = (text: string): string =>
  cut(harmlessLine(text)).replace(/[\\`*_[\]<>|&~$#@]|:(?=\/\/)|(?<=www)\./g, "\\$&");

const isTrouble = ({ status }: TaskStatus): boolean => status === "failed" || status === "needs_attention";

function rowOf(task: TaskStatus, nowMs: number): string {
  const state = `${LOOKS[task.status].mark} ${statusWords(task.status)}${task.stale ? ", stale" : ""}`;
  return `| ${[plain(task.id), state, elapsedOf(task, nowMs), plain(detailOf(task, nowMs))].join(" | ")} |`;
}

/** A run as Markdown: a table of its tasks, and the last lines of those that went wrong. */
export function stepSummary(run: RunStatus, lastOutput: (taskId: string) => string[]): string {
  const nowMs = Date.now();
  const troubled = run.tasks.filter(isTrouble);
  const leftOut = run.tasks.length - MOST_ROWS;
  const listed = leftOut > 0 ? [...troubled, ...run.tasks.filter((task) => !isTrouble(task))] : run.tasks;
  const rows = listed.slice(0, MOST_ROWS).map((task) => rowOf(task, nowMs));
  const blocks = [
    `### ${LOOKS[run.status].mark} ${plain(run.name ?? `Run ${run.runId}`)}: ${statusWords(run.status)}`,
    [describeCounts(countStatuses(run.tasks)), plain(describeUsage(run.usage))].filter(Boolean).join("; "),
    ["| Task | Status | Time | Details |", "|---|---|---|---|", ...rows].join("\n"),
    ...(leftOut > 0 ? [`The table leaves out ${plural(leftOut, "task")}.`] : []),
    ...troubled.slice(0, MOST_FAILURES).flatMap(({ id, error }) => {
      const lines = lastOutput(id).map(cut);
      return [
        `**${plain(id)}**: ${plain(error?.message ?? "")}`,
        ...(lines.length > 0 ? [fence(lines.join("\n"))] : []),
      ];
    }),
  ];
  return `\n${blocks.join("\n\n")}\n`;
}

/** A failure to write the summary is only a warning, since the run's outcome does not depend on the summary. */
export function writeStepSummary(
  file: string,
  run: RunStatus,
  lastOutput: (taskId: string) => string[],
): void {
  try {
    appendFileSync(file, stepSummary(run, lastOutput));
  } catch (error) {
    warn(harmlessLine(`paneward: the step summary could not be written: ${messageOf(error)}.`));
  }
}
