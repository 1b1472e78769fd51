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
  /** Which run it is, in words, where others are shown too. */
  place?: string;
}

/** What a dashboard shows while no page is open: one run, or those of every project. */
export interface View {
  readonly runs: Shown[];
  /** The run that keys act on. */
  readonly current: Shown | undefined;
  readonly selected: Task | undefined;
  /** Whether something can change that no journal tells of. */
  readonly ticks: boolean;
  refresh(): void;
  lines(width: number, height: number): Line[];
  move(key: Key): void;
  /** Lets the selection follow the work again. */
  release(): void;
  /** Selects the next task that needs a person or has failed. Gives false if there is none. */
  chooseNextInTrouble(): boolean;
}

/** A name for each thing that the bell rings for, once. A run's owner rings for its end itself. */
export function bellsOf({ runs }: View, ownsRun: boolean): string[] {
  return runs.flatMap(({ board: { run, survey, store } }) =>
    [
      ...callsForAttention(store.state, run, survey),
      ...(ownsRun || run.status === "running" ? [] : [run.status]),
    ].map((call) => `${run.runDir} ${call}`),
  );
}
