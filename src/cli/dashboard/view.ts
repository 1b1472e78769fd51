import type { Run } from "../../api/run.js";
import { callsForAttention } from "../../core/dashboard/survey.js";
import type { Task } from "../../core/state.js";
import type { Board } from "./board.js";
import type { Key } from "./keys.js";
import type { Line } from "./text.js";

/** A run as a dashboard has it. */
export interface Shown {
  run: Run;
  board: Board;
  /** The project and id of the run, in words. Set only when several runs can be shown. */
  place?: string;
}

/** What a dashboard shows while no page is open: one run, or those of every project. */
export interface View {
  readonly runs: Shown[];
  /** The run that keys act on. */
  readonly current: Shown | undefined;
  readonly selected: Task | undefined;
  /** Whether the view can change without a new journal event, and so must be redrawn every second. */
  readonly ticks: boolean;
  refresh(): void;
  lines(width: number, height: number): Line[];
  move(key: Key): void;
  /** Drops the person's choice of task, so that the selection is automatic again. */
  release(): void;
  /** Selects the next task that needs a person or has failed. Gives false if there is none. */
  chooseNextInTrouble(): boolean;
}

/**
 * A name for each reason to ring the bell, so that the bell rings only once for each. With `ownsRun`, the run's end is
 * left out, because the command that owns the run rings for that.
 */
export function bellsOf({ runs }: View, ownsRun: boolean): string[] {
  return runs.flatMap(({ board: { run, survey, store } }) =>
    [
      ...callsForAttention(store.state, run, survey),
      ...(ownsRun || run.status === "running" ? [] : [run.status]),
    ].map((call) => `${run.runDir} ${call}`),
  );
}
