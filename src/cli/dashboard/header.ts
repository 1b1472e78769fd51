import { formatDuration } from "../../core/format.js";
import { commandFor } from "../../core/quote.js";
import type { TaskStatusName } from "../../core/report/types.js";
import { waitingOf } from "../../core/report/waiting.js";
import type { Task } from "../../core/state.js";
import type { Usage } from "../../core/usage.js";
import { describeLockout } from "../render/facts.js";
import { LOOKS, statusWords } from "../render/style.js";
import { wrap } from "../render/width.js";
import { type Board, nameOf } from "./board.js";
import { type Hint, hints, type Line, spread } from "./text.js";

const ENDED: TaskStatusName[] = ["succeeded", "failed", "needs_attention", "cancelled", "skipped"];
const COUNTED: TaskStatusName[] = [
  "failed",
  "needs_attention",
  "running",
  "waiting",
  "queued",
  "succeeded",
  "cancelled",
  "skipped",
];

/** Whole seconds, so that a clock which is going changes once a second. */
export function clock(ms: number): string {
  return ms < 1000 ? "0s" : formatDuration(Math.floor(ms / 1000) * 1000);
}

export function costOf(usage: Usage | null): string {
  if (!usage) return "";
  if (usage.costUsd !== null) return `$${usage.costUsd.toFixed(usage.costUsd < 0.01 ? 3 : 2)}`;
  const tokens = usage.inputTokens + usage.outputTokens;
  return `${tokens < 1000 ? tokens : `${Math.round(tokens / 1000)}k`} tok`;
}

function titleLine({ run, usage, store }: Board, nowMs: number, width: number): Line {
  const elapsedMs = (run.endedAt ? Date.parse(run.endedAt) : nowMs) - Date.parse(run.startedAt);
  const ending = store.state.cancelling && run.status === "running";
  const facts = [clock(elapsedMs), costOf(usage)].filter(Boolean).join("  ");
  return spread(
    [
      [run.name ?? "paneward", "bold"],
      [`  run ${run.runId}`, "dim"],
    ],
    [
      ending ? ["cancelling", "yellow", "bold"] : [statusWords(run.status), LOOKS[run.status].tone, "bold"],
      [`  ${facts}`],
    ],
    width,
  );
}

function progressLine({ counts, inOrder }: Board, width: number): Line {
  const length = Math.min(40, Math.floor(width / 4));
  const cellsFor = (count: number): number => Math.ceil((length * count) / Math.max(1, inOrder.length));
  const bar: Line = [];
  let ended = 0;
  for (const status of ENDED) {
    const from = cellsFor(ended);
    ended += counts[status] ?? 0;
    bar.push(["━".repeat(cellsFor(ended) - from), LOOKS[status].tone]);
  }
  const tally = COUNTED.flatMap(
    (status): Line =>
      counts[status] ? [[`  ${counts[status]} ${statusWords(status)}`, LOOKS[status].tone]] : [],
  );
  return [
    ...bar,
    ["─".repeat(length - cellsFor(ended)), "dim"],
    [` ${ended}/${inOrder.length}`, "bold"],
    ...tally,
  ];
}

type Notice = [text: Line, hint?: Hint];

/** Keys act on the selected task, so only its line may name them. */
function needOf({ store }: Board, task: Task, selected: boolean, nowMs: number): Notice {
  const waiting = waitingOf(store.state, task, nowMs);
  const text: Line = [
    [`! ${nameOf(task)}`, "yellow", "bold"],
    [`  ${(waiting ?? task.error)?.message}`, "yellow"],
  ];
  if (!selected) return [text, ["tab", "select"]];
  if (!waiting) return [text, ["r", "retry"]];
  if (waiting.on === "approval") return [text, ["a", "review"]];
  return [text, waiting.on === "answer" ? ["a", "answer"] : ["enter", "go there"]];
}

function runNotices({ run }: Board, nowMs: number, width: number): Notice[] {
  const { lockout, provider, attachCommand } = run.surface;
  const notices: Notice[] = [];
  if (run.status === "interrupted")
    notices.push([
      [
        ["! The runner is gone: ", "yellow", "bold"],
        [run.remedy ?? commandFor(run, "resume"), "yellow"],
      ],
      ["R", "resume"],
    ]);
  if (lockout) {
    const what = `${provider ?? "The surface"} ${run.endedAt ? "was" : "is"} locked out (${describeLockout(lockout)})`;
    notices.push(
      run.endedAt ? [[[what, "dim"]]] : [[[`${what}: new tasks run headless`, "yellow"]], ["u", "unlock"]],
    );
  }
  for (const { account, errorClass, until, deferred } of run.cooldowns) {
    const leftMs = Date.parse(until) - nowMs;
    const when = leftMs > 0 ? `${clock(leftMs + 999)} left` : "one task is trying it";
    notices.push([[[`${account} is cooling down (${errorClass}): ${when}, ${deferred} deferred`, "yellow"]]]);
  }
  // A command that is cut short is of no use.
  if (attachCommand && !lockout)
    for (const row of wrap(`Panes: ${attachCommand}`, width, true)) notices.push([[[row, "dim"]]]);
  return notices;
}

/** The run's state and progress, then whatever needs a person, then what holds the run back. */
export function headerLines(
  board: Board,
  selected: Task | undefined,
  nowMs: number,
  width: number,
  height: number,
): Line[] {
  const room = Math.max(1, Math.floor(height / 6));
  const needs = board.blocked.slice(0, room).map((task) => needOf(board, task, task === selected, nowMs));
  const more = board.blocked.length - needs.length;
  if (more > 0) needs.push([[[`  and ${more} more`, "yellow"]], ["tab", "next"]]);
  const notices = [...needs, ...runNotices(board, nowMs, width)];
  return [
    titleLine(board, nowMs, width),
    progressLine(board, width),
    ...notices.map(([text, hint]) => (hint ? spread(text, hints([hint]), width) : text)),
  ];
}
