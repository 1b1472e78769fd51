import { harmlessLine } from "../../core/plain-text.js";
import type { RunStatus, TaskStatusName } from "../../core/report/types.js";
import { statusName, waitingOf } from "../../core/report/waiting.js";
import type { Task } from "../../core/state.js";
import { totalUsage, type Usage } from "../../core/usage.js";
import { RunStore } from "../../journal/store.js";
import { describeTask } from "../render/facts.js";
import { widthOf } from "../render/width.js";
import { Outputs } from "./outputs.js";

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

export function nameOf({ plan, parent }: Task): string {
  return describeTask(plan.id, parent);
}

/** What the dashboard knows of a run. Only rows that are on the screen are ever worked out in full. */
export class Board {
  readonly store: RunStore;
  readonly outputs: Outputs;
  /** The run's status without its tasks. */
  run: RunStatus;
  inOrder: Task[] = [];
  byUrgency: Task[] = [];
  /** Tasks that wait for a person. */
  blocked: Task[] = [];
  counts: Partial<Record<TaskStatusName, number>> = {};
  usage: Usage | null = null;
  longestName = 0;

  constructor(runDir: string) {
    this.store = new RunStore(runDir);
    this.outputs = new Outputs(this.store);
    this.run = this.store.status({ withTasks: false });
    this.#sort();
  }

  #sort(): void {
    const { state } = this.store;
    const nowMs = Date.now();
    const known = this.inOrder.length;
    this.inOrder = [...state.tasks.values()];
    for (const task of this.inOrder.slice(known))
      this.longestName = Math.max(this.longestName, widthOf(harmlessLine(nameOf(task))));

    const groups = new Map(URGENCY.map((status): [TaskStatusName, Task[]] => [status, []]));
    const spent: (Usage | null | undefined)[] = [];
    this.blocked = [];
    this.counts = {};
    for (const task of this.inOrder) {
      const waiting = waitingOf(state, task, nowMs);
      const status = statusName(task, waiting);
      this.counts[status] = (this.counts[status] ?? 0) + 1;
      (waiting?.needsPerson || status === "needs_attention" ? this.blocked : groups.get(status))?.push(task);
      if (task.plan.kind === "agent") spent.push(...task.attempts.map(({ agent }) => agent?.usage));
    }
    this.byUrgency = this.blocked.concat(...groups.values());
    this.usage = totalUsage(spent);
  }

  /** Takes in what has happened. With nothing new in the journal, its cost does not grow with the team. */
  refresh(): void {
    const before = this.store.offset;
    this.run = this.store.status({ withTasks: false });
    if (this.store.offset !== before) this.#sort();
  }

  /** The task to show while the person has chosen none. One with no pane can be seen nowhere else. */
  get foremost(): Task | undefined {
    const active = [...this.store.state.index.active];
    const unseen = active.find((task) => task.attempts.at(-1)?.wantsPane === false);
    return this.blocked[0] ?? unseen ?? this.byUrgency[0];
  }
}
