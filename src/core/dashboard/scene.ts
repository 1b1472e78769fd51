import type { RunStatus } from "../report/types.js";
import type { Attempt, PaneRecord, RunState, Task } from "../state.js";
import type { Survey } from "./survey.js";

/** All that a dashboard's model is made from. The model is in parts, so that only what is seen is worked out. */
export interface Scene {
  state: RunState;
  /** The run's status. Its tasks are not read. */
  run: RunStatus;
  survey: Survey;
  selected: Task | undefined;
  nowMs: number;
  /** Whether the person would see a pane, were it brought to the front. */
  reaches(surface: string, pane: PaneRecord): boolean;
  /** The last lines of an attempt's output. */
  outputOf(attempt: Attempt | undefined): string[];
}

/** How much a text should stand out. */
export type Weight = "plain" | "quiet" | "warning" | "failure";

export interface Remark {
  text: string;
  weight: Weight;
}
