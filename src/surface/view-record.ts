import type { AttemptKey } from "../core/events/index.js";
import type { PaneRecord } from "../core/state.js";

/** A pane with a view in it, as the runner and the keeper know it. */
export interface ViewRecord {
  viewId: string;
  provider: string;
  pane: PaneRecord;
  /** The attempt that it shows, or showed last. */
  shows: AttemptKey | null;
}
