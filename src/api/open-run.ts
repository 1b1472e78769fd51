import { PanewardError, type Problem } from "../core/errors.js";
import { countStatuses } from "../core/report/status.js";
import type { RunStatusName, TaskStatusName } from "../core/report/types.js";
import { findRun } from "../journal/find-run.js";
import { findRunWithTask } from "../journal/find-task.js";
import { findStateFolder, runFolder, runIdsIn } from "../journal/state-folder.js";
import { whereaboutsOf } from "./caller.js";
import { CALLER_OPTIONS, checkOptions, OPEN_OPTIONS } from "./check-options.js";
import type { CallerOptions, OpenOptions } from "./options.js";
import { Run } from "./run.js";

export interface RunSummary {
  runId: string;
  name: string | null;
  /** `unreadable` comes with an `error`. */
  status: RunStatusName | "unreadable";
  startedAt: string | null;
  endedAt: string | null;
  /** How many tasks have each status. */
  tasks: Partial<Record<TaskStatusName, number>>;
  error: Problem | null;
}

/** Opens a run, live or ended. That starts nothing. */
export function openRun(options: OpenOptions = {}): Run {
  checkOptions("openRun", options, OPEN_OPTIONS);
  const where = whereaboutsOf(options);
  const { runId, taskId } = options;
  const byTask = runId === undefined && taskId !== undefined;
  return new Run(byTask ? findRunWithTask(where, taskId) : findRun({ ...options, ...where }), where.env);
}

function summarize(runDir: string, runId: string): RunSummary {
  try {
    const { name, status, startedAt, endedAt, tasks } = new Run(runDir, {}).status();
    return { runId, name, status, startedAt, endedAt, tasks: countStatuses(tasks), error: null };
  } catch (error) {
    if (!(error instanceof PanewardError)) throw error;
    return {
      runId,
      name: null,
      status: "unreadable",
      startedAt: null,
      endedAt: null,
      tasks: {},
      error: error.toJSON(),
    };
  }
}

/** The runs in the state folder, the latest first. */
export function listRuns(options: CallerOptions = {}): RunSummary[] {
  checkOptions("listRuns", options, CALLER_OPTIONS);
  const stateDir = findStateFolder(whereaboutsOf(options));
  return runIdsIn(stateDir).map((runId) => summarize(runFolder(stateDir, runId), runId));
}
