import type { RunStatus } from "../report/types.js";
import type { Attempt, PaneRecord, RunState, Task } from "../state.js";
import type { Survey } from "./survey.js";

/**
 * Everything that a dashboard's model is made from.
 * The model is built in parts, so that only the visible parts are worked out.
 */
export interface Scene {
  state: RunState;
  /** The run's status. Its tasks are not read. */
  run: RunStatus;
  survey: Survey;
  selected: Task | undefined;
  nowMs: number;
  /** Whether the person would see the pane if it were brought to the front. */
  reaches(surface: string, pane: PaneRecord): boolean;
  /** The last lines of an attempt's output. */
  outputOf(attempt: Attempt | undefined): string[];
  /** The one line that best says what an attempt is doing. */
  latestOf(attempt: Attempt | undefined): string;
}

/** How much a text should stand out. */
export type Weight = "plain" | "quiet" | "warning" | "failure";

export interface Remark {
  text: string;
  weight: Weight;
}
