import { faultOf } from "../core/checks.js";
import type { AttemptKey } from "../core/events/index.js";
import { attemptAt, hasEnded } from "../core/select.js";
import { outcomeOf, remainsOf } from "../core/stage.js";
import type { RunState } from "../core/state.js";
import type { ViewRecord } from "./view-record.js";

/** Whoever pressed a key this recently may press another. */
const TYPING_MS = 10_000;
/**
 * How long the answer that nobody is in a pane stays valid. Asking the multiplexer takes longer than a quick task does,
 * and no person moves into a pane and types this fast.
 */
const ANSWER_HOLDS_MS = 250;

/** The ways to tell that a person is in a pane. A provider or a keeper that cannot tell gives no answer. */
export interface SignsOfPerson {
  hasFocus(view: ViewRecord): Promise<boolean | undefined>;
  lastKey(view: ViewRecord): Promise<{ agoMs: number | null } | null>;
}

/** The run's live panes. A pane whose task has ended is reused for the next task, so the layout changes little. */
export class PanePool {
  readonly views = new Map<string, ViewRecord>();
  /** Panes that have been asked for and are not there yet. */
  opening = 0;
  readonly #state: RunState;
  readonly #keepFailed: boolean;
  readonly #signs: SignsOfPerson;
  /** Idle panes that an attempt will take if nobody is in them. */
  readonly #inQuestion = new Set<ViewRecord>();
  readonly #unattendedUntilMs = new WeakMap<ViewRecord, number>();

  constructor(state: RunState, keepFailed: boolean, signs: SignsOfPerson) {
    this.#signs = signs;
    this.#state = state;
    this.#keepFailed = keepFailed;
  }

  #use({ shows }: ViewRecord): "busy" | "failed" | "free" {
    const attempt = shows && attemptAt(this.#state, shows);
    if (attempt?.wantsPane && !remainsOf(attempt)) return "busy";
    const task = attempt && this.#state.tasks.get(attempt.taskId);
    if (!attempt || task?.attempts.at(-1) !== attempt) return "free";
    const outcome = outcomeOf(attempt);
    if (outcome === "failed" || outcome === "timed_out" || (hasEnded(task) && faultOf(attempt)))
      return "failed";
    // The pane stays busy while its task's check may still fail.
    return this.#keepFailed && task.plan.check && task.phase === "active" ? "busy" : "free";
  }

  #failed(): ViewRecord[] {
    return [...this.views.values()].filter((view) => this.#use(view) === "failed");
  }

  /** Whether the pane is to outlast the run. */
  lingers(view: ViewRecord): boolean {
    return this.#keepFailed && this.#failed().slice(-this.#state.policy.maxPanes).includes(view);
  }

  /** The next idle pane to try. A failed task's pane is taken only as a last resort. */
  #next(key: AttemptKey, passedOver: Set<ViewRecord>): ViewRecord | undefined {
    const views = [...this.views.values()];
    const isOpen = (view: ViewRecord): boolean => !passedOver.has(view) && !this.#inQuestion.has(view);
    const failed = this.#failed().filter((view) => !this.#inQuestion.has(view));
    const free = views.filter((view) => this.#use(view) === "free" && isOpen(view));
    const { maxPanes } = this.#state.policy;
    const full = this.#keepFailed ? failed.length > maxPanes : views.length + this.opening >= maxPanes;
    return (
      free.find(({ shows }) => shows?.taskId === key.taskId) ??
      free[0] ??
      (full ? failed.find(isOpen) : undefined)
    );
  }

  async #hasPerson(view: ViewRecord): Promise<boolean> {
    if (performance.now() < (this.#unattendedUntilMs.get(view) ?? 0)) return false;
    const [hasFocus, key] = await Promise.all([this.#signs.hasFocus(view), this.#signs.lastKey(view)]);
    if (hasFocus || (key?.agoMs ?? Infinity) < TYPING_MS) return true;
    this.#unattendedUntilMs.set(view, performance.now() + ANSWER_HOLDS_MS);
    return false;
  }

  /**
   * An idle pane for the attempt, or null when a new pane should be opened. A pane that a person is in is not taken.
   */
  async take(key: AttemptKey): Promise<ViewRecord | null> {
    const passedOver = new Set<ViewRecord>();
    for (let view = this.#next(key, passedOver); view; view = this.#next(key, passedOver)) {
      passedOver.add(view);
      this.#inQuestion.add(view);
      try {
        if ((await this.#hasPerson(view)) || !this.views.delete(view.viewId)) continue;
      } finally {
        this.#inQuestion.delete(view);
      }
      // The pane moves to the end of the map, so that the oldest of several failed panes is reused first.
      this.views.set(view.viewId, view);
      view.shows = key;
      return view;
    }
    return null;
  }
}
