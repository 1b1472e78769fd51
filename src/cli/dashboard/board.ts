import type { Usage } from "../../core/agent-signals.js";
import { harmlessLine } from "../../core/plain-text.js";
import { runStatus, totalUsage } from "../../core/report/status.js";
import type { RunStatus, TaskStatusName } from "../../core/report/types.js";
import { statusName, waitingOf } from "../../core/report/waiting.js";
import type { Task } from "../../core/state.js";
import { lockHolder } from "../../journal/lock.js";
import { RunStore } from "../../journal/store.js";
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
  return parent === null ? plan.id : `${parent} › ${plan.id}`;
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
    this.run = this.#look();
    this.#sort();
  }

  #look(): RunStatus {
    const { state, setup, runDir, read } = this.store;
    // The lock is looked at first: a runner that has let go of it has written all it had to.
    const runnerPid = lockHolder(runDir, "runner")?.pid ?? null;
    this.store.sync();
    const seen = { nowMs: Date.now(), name: setup.team.name, runDir, startedAt: setup.createdAt, read };
    return runStatus({ ...state, tasks: new Map() }, { ...seen, runnerPid, keeperAlive: false });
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
    this.run = this.#look();
    if (this.store.offset !== before) this.#sort();
  }

  /** The task to show while the person has chosen none. One with no pane can be seen nowhere else. */
  get foremost(): Task | undefined {
    const active = [...this.store.state.index.active];
    const unseen = active.find((task) => task.attempts.at(-1)?.wantsPane === false);
    return this.blocked[0] ?? unseen ?? this.byUrgency[0];
  }
}
