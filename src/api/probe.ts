import { type ProbeOptions, type ProbeResult, probeJournal } from "../journal/probe.js";
import { checkOptions, PROBE_OPTIONS } from "./check-options.js";

/** Waits for one attempt's `worker.completed`, for at most the window. It reads only new bytes. */
export async function probeCompletion(options: ProbeOptions): Promise<ProbeResult> {
  // If a required option were missing, no record could match, and finished work would be taken for lost.
  checkOptions("probeCompletion", options, PROBE_OPTIONS, ["journal", "runId", "taskId", "attempt"]);
  return probeJournal(options);
}
