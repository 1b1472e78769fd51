import type { RunSummary } from "../../api/open-run.js";
import { describeCounts } from "../../core/report/facts.js";

const LONGEST_NEED = 120;

/** What a person is needed for in a run, or else how its tasks stand. It is not yet harmless. */
export function gistOf({ needsPerson: [first, ...more], tasks, error }: RunSummary): string {
  if (!first) return error?.message ?? describeCounts(tasks);
  const message =
    first.message.length > LONGEST_NEED ? `${first.message.slice(0, LONGEST_NEED)}…` : first.message;
  return `${first.taskId}: ${message}${more.length > 0 ? ` (and ${more.length} more)` : ""}`;
}
