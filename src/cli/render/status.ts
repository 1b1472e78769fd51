import { describeLoss } from "../../core/decide/settle.js";
import { formatDuration } from "../../core/format.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor } from "../../core/quote.js";
import {
  describeBudget,
  describeCounts,
  describeDenials,
  describeJob,
  describeLockout,
  describeTask,
  describeUsage,
  describeWorktree,
  elapsedOf,
  statusWords,
  surfaceOf,
} from "../../core/report/facts.js";
import { NO_ITEMS } from "../../core/report/groups.js";
import { describeLeftovers } from "../../core/report/leftovers.js";
import { staleNotice } from "../../core/report/stale.js";
import { countStatuses } from "../../core/report/status.js";
import { describeLanding, describeStep } from "../../core/report/steps.js";
import type { RunStatus, TaskStatus } from "../../core/report/types.js";
import { approvalLines, questionLines, quoted, remedyLine } from "./asks.js";
import { columnsWithRemarks, hanging } from "./columns.js";
import { firstLineOf, resultLines } from "./result.js";
import { LOOKS, type Paint } from "./style.js";

const LONGEST_DETAIL = 160;

/** Past this many tasks, a summary leaves out those that have nothing to tell. */
const SUMMARY_ROWS = 30;

export function detailOf(task: TaskStatus, nowMs: number): string {
  const { attempts, waiting, status, result } = task;
  const last = attempts.at(-1);
  const lost = attempts.findLast((attempt) => attempt.lostTo)?.lostTo;
  const history =
    attempts.length > 1 ? `attempt ${attempts.length}${lost ? ` (${describeLoss(lost)})` : ""}` : null;
  const countdown = waiting?.until ? ` ${formatDuration(Date.parse(waiting.until) - nowMs)} left.` : "";
  const news = waiting
    ? waiting.message + countdown
    : status === "skipped"
      ? task.error?.message
      : result === null
        ? task.note
        : firstLineOf(result);
  const brief = news && news.length > LONGEST_DETAIL ? `${news.slice(0, LONGEST_DETAIL)}…` : news;
  const parts = [
    describeStep(task) || describeLanding(task.landed),
    task.optional && "optional",
    last?.agent,
    describeJob(task),
    history,
    lost ? null : last?.headlessReason,
    describeUsage(task.usage),
    task.budget && task.kind === "agent" && `budget: ${describeBudget(task.budget)}`,
    describeDenials(task),
    brief,
  ];
  return harmlessLine(parts.filter(Boolean).join("; "));
}

function taskRow(task: TaskStatus, nowMs: number, paint: Paint): string[] {
  const { mark, tone } = task.stale ? LOOKS.needs_attention : LOOKS[task.status];
  const name = harmlessLine(describeTask(task.id, task.parent));
  const state = paint(tone, `${statusWords(task.status)}${task.stale ? ", stale" : ""}`);
  return [
    `  ${paint(tone, mark)} ${name}`,
    state,
    surfaceOf(task),
    elapsedOf(task, nowMs),
    detailOf(task, nowMs),
  ];
}

function headline(run: RunStatus, nowMs: number, paint: Paint): string {
  const name = run.name === null ? "" : ` (${harmlessLine(run.name)})`;
  const elapsed = formatDuration((run.endedAt ? Date.parse(run.endedAt) : nowMs) - Date.parse(run.startedAt));
  const state = paint("bold", paint(LOOKS[run.status].tone, statusWords(run.status)));
  const stale = run.tasks.filter((task) => task.stale).length;
  const reused = run.tasks.filter((task) => task.reusedFrom).length;
  const facts = [
    describeCounts(countStatuses(run.tasks)),
    stale > 0 && `${stale} stale`,
    reused > 0 && `${reused} reused`,
    describeDenials(run),
    harmlessLine(describeUsage(run.usage)),
    run.budget && `budget: ${describeBudget(run.budget)}`,
  ]
    .filter(Boolean)
    .join("; ");
  return `Run ${run.runId}${name} ${state}, ${elapsed}: ${facts}`;
}

function noticeLines(run: RunStatus, nowMs: number, paint: Paint): string[] {
  const { lockout, provider, attachCommand } = run.surface;
  const unlock = run.endedAt ? [] : [remedyLine(commandFor(run, "unlock"), paint)];
  return [
    ...(run.remedy
      ? ["The runner is gone. Live workers go on, and nothing new starts.", remedyLine(run.remedy, paint)]
      : []),
    ...(lockout
      ? [
          `${provider ?? "The surface"} ${run.endedAt ? "was" : "is"} locked out: ${describeLockout(lockout)}.`,
          ...unlock,
        ]
      : []),
    ...(attachCommand && !lockout ? [`To see the panes: ${harmlessLine(attachCommand)}`] : []),
    ...run.cooldowns.map(({ account, errorClass, until, deferred }) => {
      const left = Date.parse(until) - nowMs;
      const when = left > 0 ? `for another ${formatDuration(left)}` : "and one task is trying it";
      return `${harmlessLine(account)} is cooling down (${errorClass}) ${when}; ${deferred} deferred.`;
    }),
    ...run.approvals.flatMap((call) => approvalLines(run, call, paint)),
    ...run.questions.flatMap((question) => questionLines(run, question, paint)),
  ];
}

interface StatusOptions {
  summary: boolean;
  lastOutput: (taskId: string) => string[];
  paint: Paint;
  /**
   * The terminal's width. Without wrapping to it, the terminal would break lines inside words and ignore the margin.
   */
  width?: number | undefined;
}

function troubleLines(task: TaskStatus, { lastOutput, paint, width }: StatusOptions): string[] {
  const { error, waiting, status, worktree, attempts } = task;
  const name = paint("bold", harmlessLine(task.id));
  const trouble = status === "failed" || status === "needs_attention" ? error : null;
  const stall = waiting?.on === "dialog" || waiting?.on === "person" ? waiting : null;
  const output = trouble ? lastOutput(task.id) : [];
  const warning = attempts.at(-1)?.warning;
  const leftovers = attempts.at(-1)?.leftovers ?? [];
  return [
    ...(trouble
      ? hanging(
          `${name} ${paint(LOOKS[status].tone, statusWords(status))}: `,
          harmlessLine(trouble.message),
          width,
        )
      : []),
    ...(output.length > 0 ? quoted(output.join("\n"), paint, width) : []),
    ...(trouble ? [remedyLine(trouble.remedy, paint)] : []),
    ...(stall ? [`${name}: ${harmlessLine(stall.message)}`, remedyLine(stall.remedy ?? "", paint)] : []),
    ...(warning && !trouble?.message.includes(warning) ? [`${name}: ${harmlessLine(warning)}`] : []),
    ...(leftovers.length > 0 ? hanging(`${name}: `, harmlessLine(describeLeftovers(leftovers)), width) : []),
    ...(worktree ? [`${name} ${harmlessLine(describeWorktree(worktree))}`] : []),
    ...(worktree?.warnings ?? []).map((text) => `${name} worktree: ${harmlessLine(text)}`),
  ];
}

function staleLines(run: RunStatus, { paint, width }: StatusOptions): string[] {
  const notice = staleNotice(run);
  if (!notice) return [];
  return [
    ...hanging(`${paint("bold", "Stale")}: `, harmlessLine(notice.message), width),
    remedyLine(notice.remedy, paint),
  ];
}

function isPlain({ status, attempts, usage, stale, note, denials }: TaskStatus): boolean {
  if (stale || denials > 0 || note === NO_ITEMS) return false;
  return ["succeeded", "skipped", "cancelled"].includes(status) && attempts.length <= 1 && usage === null;
}

/** A run as `status` shows it, and as `run` sums it up. */
export function statusLines(run: RunStatus, options: StatusOptions): string[] {
  const { paint } = options;
  const nowMs = Date.now();
  const shown =
    options.summary && run.tasks.length > SUMMARY_ROWS
      ? run.tasks.filter((task) => !isPlain(task))
      : run.tasks;
  const sections = [
    columnsWithRemarks(
      shown.map((task) => taskRow(task, nowMs, paint)),
      paint,
      options.width,
    ),
    run.tasks.length > SUMMARY_ROWS
      ? []
      : run.tasks.flatMap((task) => resultLines(run, task, paint, options.width)),
    run.tasks.flatMap((task) => troubleLines(task, options)),
    staleLines(run, options),
    noticeLines(run, nowMs, paint),
  ];
  // A summary ends with its headline, so that the run's outcome stays in sight.
  const ordered = options.summary
    ? [...sections, [headline(run, nowMs, paint)]]
    : [[headline(run, nowMs, paint)], ...sections];
  return ordered
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines));
}
