import type { AttemptKey } from "../core/events/index.js";
import { attemptAt } from "../core/select.js";
import { outcomeOf, remainsOf } from "../core/stage.js";
import type { RunState } from "../core/state.js";
import type { ViewRecord } from "./view-record.js";

/** The run's live panes. One whose task has ended goes to the next task, so the layout stays calm. */
export class PanePool {
  readonly views = new Map<string, ViewRecord>();
  /** Panes that have been asked for and are not there yet. */
  opening = 0;
  readonly #state: RunState;
  readonly #keepFailed: boolean;

  constructor(state: RunState, keepFailed: boolean) {
    this.#state = state;
    this.#keepFailed = keepFailed;
  }

  #use({ shows }: ViewRecord): "busy" | "failed" | "free" {
    const attempt = shows && attemptAt(this.#state, shows);
    if (attempt?.wantsPane && !remainsOf(attempt)) return "busy";
    const latest = attempt && this.#state.tasks.get(attempt.taskId)?.attempts.at(-1) === attempt;
    return latest && (outcomeOf(attempt) === "failed" || outcomeOf(attempt) === "timed_out")
      ? "failed"
      : "free";
  }

  #failed(): ViewRecord[] {
    return [...this.views.values()].filter((view) => this.#use(view) === "failed");
  }

  /** Whether the pane is to outlast the run. */
  lingers(view: ViewRecord): boolean {
    return this.#keepFailed && this.#failed().slice(-this.#state.policy.maxPanes).includes(view);
  }

  /** An idle pane for the attempt, or null when a new one should be opened. A failed task's pane goes last. */
  take(key: AttemptKey): ViewRecord | null {
    const views = [...this.views.values()];
    const failed = this.#failed();
    const free = views.filter((view) => this.#use(view) === "free");
    const { maxPanes } = this.#state.policy;
    const full = this.#keepFailed ? failed.length > maxPanes : views.length + this.opening >= maxPanes;
    const view =
      free.find(({ shows }) => shows?.taskId === key.taskId) ?? free[0] ?? (full ? failed[0] : undefined);
    if (!view) return null;
    // To the back of the line, so that of several failures the oldest is given up first.
    this.views.delete(view.viewId);
    this.views.set(view.viewId, view);
    view.shows = key;
    return view;
  }
}
