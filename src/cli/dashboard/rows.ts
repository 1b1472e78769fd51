import { describeLoss } from "../../core/decide/settle.js";
import { taskStatus } from "../../core/report/status.js";
import type { TaskStatus } from "../../core/report/types.js";
import { remainsOf, verdictOf } from "../../core/stage.js";
import type { Task } from "../../core/state.js";
import { describeUsage, describeWorktree, elapsedMs, elapsedOf, surfaceOf } from "../render/facts.js";
import { LOOKS } from "../render/style.js";
import { wrap } from "../render/width.js";
import { type Board, nameOf } from "./board.js";
import { clock, costOf } from "./header.js";
import { cell, type Line, rule, type Span } from "./text.js";

const LONGEST_NEWS = 500;

function statusOf({ store }: Board, task: Task, nowMs: number): TaskStatus {
  // The start of a long result is all that a row has room for, so its file is not read.
  return taskStatus(store.state, task, nowMs, ({ text }) => text);
}

function timeOf(status: TaskStatus, nowMs: number): string {
  const going = status.attempts.at(-1)?.endedAt === null;
  return going ? clock(elapsedMs(status, nowMs)) : elapsedOf(status, nowMs);
}

function newsOf(board: Board, task: Task, { waiting, error, result, note }: TaskStatus, nowMs: number): Span {
  if (waiting) {
    const left = waiting.until ? `${clock(Date.parse(waiting.until) - nowMs + 999)} left. ` : "";
    return [left + waiting.message, "yellow"];
  }
  if (error) return [error.message, task.phase === "failed" ? "red" : "dim"];
  if (task.phase === "queued") {
    const unmet = task.plan.needs.filter((id) => board.store.state.tasks.get(id)?.phase !== "succeeded");
    return [unmet.length > 0 ? `after ${unmet.slice(0, 20).join(", ")}` : "", "dim"];
  }
  const news = result || note || board.outputs.lastLines(task.attempts.at(-1)).at(-1) || "";
  const line = news.slice(0, LONGEST_NEWS).trim().replace(/\s+/g, " ");
  return task.phase === "active" ? [line] : [line, "dim"];
}

/** A heading, and a row for each of `tasks`. A narrow terminal loses the columns that say least. */
export function tableLines(
  board: Board,
  tasks: Task[],
  selected: Task | undefined,
  nowMs: number,
  width: number,
): Line[] {
  const widths = [
    4 + Math.max(4, Math.min(board.longestName, Math.floor(width / 4))),
    width >= 60 ? 9 : 0,
    width >= 70 ? 11 : 0,
    6,
    board.usage && width >= 50 ? 8 : 0,
  ];
  const row = (cells: Line[], last: Span): Line => [
    ...cells.flatMap(
      (spans, column): Line => (widths[column] ? [...cell(spans, widths[column]), ["  "]] : []),
    ),
    last,
  ];
  const heading = ["    TASK", "STATE", "SURFACE", "TIME", "COST"].map((title): Line => [[title, "dim"]]);
  return [
    row(heading, ["LATEST", "dim"]),
    ...tasks.map((task) => {
      const status = statusOf(board, task, nowMs);
      const { mark, tone } = LOOKS[status.status];
      const chosen = task === selected;
      const name: Line = [
        [chosen ? "❯ " : "  ", "bold"],
        [`${mark} `, tone],
        chosen ? [nameOf(task), "bold"] : [nameOf(task)],
      ];
      const state = status.status === "needs_attention" ? "attention" : status.status;
      const fellBack = task.attempts.some((attempt) => verdictOf(attempt)?.lostTo || attempt.headlessReason);
      const last = task.attempts.at(-1);
      // An attempt is on record as headless until its pane has opened.
      const opening = last?.wantsPane && !last.pane && !remainsOf(last);
      const surface: Span = [opening ? "" : surfaceOf(status), fellBack ? "yellow" : "dim"];
      return row(
        [name, [[state, tone]], [surface], [[timeOf(status, nowMs)]], [[costOf(status.usage)]]],
        newsOf(board, task, status, nowMs),
      );
    }),
  ];
}

/** The selected task at more length: its history, its trouble, and its last output. */
export function detailLines(board: Board, task: Task, nowMs: number, width: number, height: number): Line[] {
  const { attempts, error, waiting, usage, worktree } = statusOf(board, task, nowMs);
  const last = attempts.at(-1);
  const lost = attempts.findLast(({ lostTo }) => lostTo);
  const facts = [
    last?.agent,
    attempts.length > 1 && `attempt ${attempts.length}`,
    lost ? `${describeLoss(lost.lostTo)} in attempt ${lost.attempt}` : last?.headlessReason,
    describeUsage(usage),
    worktree && describeWorktree(worktree),
  ].filter(Boolean);
  const trouble = wrap((waiting ?? error)?.message.slice(0, LONGEST_NEWS) ?? "", width - 2, true)
    .filter(Boolean)
    .slice(0, Math.floor(height / 2))
    .map((text): Line => [[`  ${text}`, task.phase === "failed" ? "red" : "yellow"]]);
  const output = board.outputs.lastLines(task.attempts.at(-1)).slice(-(height - 1 - trouble.length));
  return [
    rule(
      [
        [nameOf(task), "bold"],
        [facts.map((fact) => ` · ${fact}`).join(""), "dim"],
      ],
      width,
    ),
    ...trouble,
    ...output.map((text): Line => [[`  ${text}`]]),
  ];
}
