import { harmlessLine } from "../../core/plain-text.js";
import type { PaneLabel } from "../provider.js";

/** Zellij sends a name to the user's terminal as it is, escape codes included. */
export function paneName({ task, status }: PaneLabel): string {
  return harmlessLine(`${task}: ${status}`);
}

export const RUN_PREFIX = "paneward-";

/** The name of the run's tabs, and the start of its own session's. */
export function runName(runId: string): string {
  return RUN_PREFIX + runId.replace(/[^\w-]/g, "_");
}
