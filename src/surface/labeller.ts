import { statusName, waitingOf } from "../core/report/waiting.js";
import { hasEnded } from "../core/select.js";
import { outcomeOf } from "../core/stage.js";
import type { RunState } from "../core/state.js";
import type { PaneLabel } from "./provider.js";
import type { ViewRecord } from "./view-record.js";

/** Quick tasks change a pane's state faster than anyone can read it, and each label costs a call. */
const BETWEEN_LABELS_MS = 150;

export function labelOf(state: RunState, { shows }: Pick<ViewRecord, "shows">): PaneLabel {
  const task = shows ? state.tasks.get(shows.taskId) : undefined;
  if (!shows || !task) return { task: "paneward", status: "idle", activity: "idle" };
  const past = task.attempts.length > shows.attempt ? outcomeOf(task.attempts[shows.attempt - 1]) : null;
  if (past) return { task: shows.taskId, status: past, activity: "idle" };
  const waiting = waitingOf(state, task, Date.now());
  const blocked = waiting?.needsPerson || task.phase === "needs_attention";
  const idle = hasEnded(task) || task.phase === "queued";
  return {
    task: shows.taskId,
    status: statusName(task, waiting),
    activity: blocked ? "blocked" : idle ? "idle" : "working",
  };
}

/** Keeps each pane's label up to date with its task. No task ever waits for a label. */
export class Labeller {
  readonly #state: RunState;
  readonly #send: (view: ViewRecord, label: PaneLabel) => Promise<void>;
  readonly #shown = new WeakMap<ViewRecord, string>();
  readonly #busy = new WeakSet<ViewRecord>();

  constructor(state: RunState, send: (view: ViewRecord, label: PaneLabel) => Promise<void>) {
    this.#state = state;
    this.#send = send;
  }

  opened(view: ViewRecord, label: PaneLabel): void {
    this.#shown.set(view, JSON.stringify(label));
  }

  /** The next refresh sends the label, changed or not. */
  forget(view: ViewRecord): void {
    this.#shown.delete(view);
  }

  refresh(view: ViewRecord): void {
    if (this.#busy.has(view)) return;
    const label = labelOf(this.#state, view);
    if (this.#shown.get(view) === JSON.stringify(label)) return;
    this.opened(view, label);
    this.#busy.add(view);
    void this.#send(view, label).then(() => {
      setTimeout(() => {
        this.#busy.delete(view);
        this.refresh(view);
      }, BETWEEN_LABELS_MS).unref();
    });
  }
}
