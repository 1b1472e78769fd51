import type { RunStatus, TaskStatusName } from "../report/types.js";
import { usageOf } from "../report/usage.js";
import { statusName, waitingOf } from "../report/waiting.js";
import { listedTasks } from "../select.js";
import type { RunState, Task } from "../state.js";
import type { Usage } from "../usage.js";

/** What is most worth a look comes first. */
const URGENCY: TaskStatusName[] = [
  "needs_attention",
  "running",
  "waiting",
  "failed",
  "queued",
  "cancelled",
  "skipped",
  "succeeded",
];

/** The facts that take a pass over every task. A dashboard reuses its survey until the journal grows. */
export interface Survey {
  inOrder: Task[];
  byUrgency: Task[];
  /** Tasks that wait for a person. */
  blocked: Task[];
  counts: Partial<Record<TaskStatusName, number>>;
  usage: Usage | null;
}

export function surveyTasks(state: RunState, nowMs: number): Survey {
  const inOrder = listedTasks(state);
  const groups = new Map(URGENCY.map((status): [TaskStatusName, Task[]] => [status, []]));
  const blocked: Task[] = [];
  const counts: Survey["counts"] = {};
  for (const task of inOrder) {
    const waiting = waitingOf(state, task, nowMs);
    const status = statusName(task, waiting);
    counts[status] = (counts[status] ?? 0) + 1;
    (waiting?.needsPerson || status === "needs_attention" ? blocked : groups.get(status))?.push(task);
  }
  return {
    inOrder,
    byUrgency: blocked.concat(...groups.values()),
    blocked,
    counts,
    usage: usageOf(
      state,
      inOrder.filter(({ plan }) => plan.kind !== "command"),
    ),
  };
}

/**
 * The task to show while the person has chosen none.
 * After tasks that need a person, a running task with no pane is preferred, because it can be seen nowhere else.
 */
export function foremost(state: RunState, { blocked, byUrgency }: Survey): Task | undefined {
  const unseen = [...state.index.active].find((task) => task.attempts.at(-1)?.wantsPane === false);
  return blocked[0] ?? unseen ?? byUrgency[0];
}

/** The task after the selected one that needs a person or has failed. */
export function nextInTrouble({ blocked, inOrder }: Survey, selected: Task | undefined): Task | undefined {
  const troubled = [...blocked, ...inOrder.filter(({ phase }) => phase === "failed")];
  return troubled[((selected ? troubled.indexOf(selected) : -1) + 1) % troubled.length];
}

/** A key for each call, question and task that needs a person, so that each can be announced only once. */
export function callsForAttention(state: RunState, run: RunStatus, { blocked }: Survey): string[] {
  return [
    ...[...run.approvals, ...run.questions].map(({ id }) => `ask ${id}`),
    ...blocked.filter((task) => !state.index.asking.has(task)).map(({ plan }) => `task ${plan.id}`),
  ];
}
