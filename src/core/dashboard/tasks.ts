import { describeLoss } from "../decide/settle.js";
import { describeUsage, describeWorktree, elapsedMs, elapsedOf, surfaceOf } from "../report/facts.js";
import { taskStatus } from "../report/status.js";
import { describeLanding, describeStep } from "../report/steps.js";
import type { TaskStatus, TaskStatusName } from "../report/types.js";
import type { Task } from "../state.js";
import { awaitedIds } from "../task-index.js";
import type { Remark, Scene } from "./scene.js";
import { clock, costOf, nameOf, timeLeft } from "./words.js";

const LONGEST_NEWS = 500;

/** A task's line in the dashboard. */
export interface Row {
  name: string;
  isSelected: boolean;
  status: TaskStatusName;
  surface: Remark;
  time: string;
  cost: string;
  news: Remark;
}

/** A fuller view of one task: its history, its trouble, and its last output. */
export interface Detail {
  name: string;
  facts: string[];
  trouble: Remark;
  output: string[];
}

function statusOf({ state, nowMs }: Scene, task: Task): TaskStatus {
  // A row has room only for the start of a long result, so the result's file is not read.
  return taskStatus(state, task, nowMs, ({ text }) => text);
}

function newsOf(
  { state, nowMs, latestOf }: Scene,
  task: Task,
  { waiting, error, step, result, note, stale }: TaskStatus,
): Remark {
  if (waiting) {
    const left = waiting.until ? `${timeLeft(waiting.until, nowMs)}. ` : "";
    return { text: left + waiting.message, weight: "warning" };
  }
  if (error) return { text: error.message, weight: task.phase === "failed" ? "failure" : "quiet" };
  if (stale) return { text: "Stale: what it needs has been redone.", weight: "warning" };
  if (task.phase === "queued") {
    const unmet = awaitedIds(state, task);
    return { text: unmet.length > 0 ? `after ${unmet.slice(0, 20).join(", ")}` : "", weight: "quiet" };
  }
  const news = (step !== "check" && step !== "land" && (result || note)) || latestOf(task.attempts.at(-1));
  const text = news.slice(0, LONGEST_NEWS).trim().replace(/\s+/g, " ");
  return { text, weight: task.phase === "active" ? "plain" : "quiet" };
}

function withStep(news: Remark, status: TaskStatus): Remark {
  return {
    ...news,
    text: [describeStep(status) || describeLanding(status.landed), news.text].filter(Boolean).join(": "),
  };
}

export function rowOf(scene: Scene, task: Task): Row {
  const status = statusOf(scene, task);
  const fellBack = status.attempts.some(({ lostTo, headlessReason }) => lostTo || headlessReason);
  const going = status.attempts.at(-1)?.endedAt === null;
  const last = task.attempts.at(-1);
  // An attempt is on record as headless until its pane has opened.
  const opening = going && last?.wantsPane && !last.pane;
  return {
    name: nameOf(task),
    isSelected: task === scene.selected,
    status: status.status,
    surface: { text: opening ? "" : surfaceOf(status), weight: fellBack ? "warning" : "quiet" },
    time: going ? clock(elapsedMs(status, scene.nowMs)) : elapsedOf(status, scene.nowMs),
    cost: costOf(status.usage),
    news: withStep(newsOf(scene, task, status), status),
  };
}

export function detailOf(scene: Scene, task: Task): Detail {
  const { attempts, error, waiting, usage, worktree } = statusOf(scene, task);
  const last = attempts.at(-1);
  const lost = attempts.findLast(({ lostTo }) => lostTo);
  const facts = [
    last?.agent,
    attempts.length > 1 && `attempt ${attempts.length}`,
    lost ? `${describeLoss(lost.lostTo)} in attempt ${lost.attempt}` : last?.headlessReason,
    describeUsage(usage),
    worktree && describeWorktree(worktree),
  ];
  return {
    name: nameOf(task),
    facts: facts.flatMap((fact) => fact || []),
    trouble: {
      text: (waiting ?? error)?.message.slice(0, LONGEST_NEWS) ?? "",
      weight: task.phase === "failed" ? "failure" : "warning",
    },
    output: scene.outputOf(task.attempts.at(-1)),
  };
}
