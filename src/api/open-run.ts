import { basename } from "node:path";
import { PanewardError, type Problem } from "../core/errors.js";
import { countStatuses } from "../core/report/status.js";
import type { RunStatusName, TaskStatus, TaskStatusName } from "../core/report/types.js";
import { findRun } from "../journal/find-run.js";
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
  /** The tasks that wait for a person or need attention. */
  needsPerson: { taskId: string; message: string }[];
  error: Problem | null;
}

/** Opens a run, live or ended. That starts nothing. */
export function openRun(options: OpenOptions = {}): Run {
  checkOptions("openRun", options, OPEN_OPTIONS);
  const where = whereaboutsOf(options);
  return new Run(findRun({ ...options, ...where }), where.env);
}

function needOf({ id, status, waiting, error }: TaskStatus): RunSummary["needsPerson"] {
  const need = waiting?.needsPerson ? waiting : status === "needs_attention" ? error : null;
  return need ? [{ taskId: id, message: need.message }] : [];
}

export function summarize(runDir: string): RunSummary {
  const runId = basename(runDir);
  try {
    const { name, status, startedAt, endedAt, tasks } = new Run(runDir, {}).status();
    return {
      runId,
      name,
      status,
      startedAt,
      endedAt,
      tasks: countStatuses(tasks),
      needsPerson: tasks.flatMap(needOf),
      error: null,
    };
  } catch (error) {
    if (!(error instanceof PanewardError)) throw error;
    return {
      runId,
      name: null,
      status: "unreadable",
      startedAt: null,
      endedAt: null,
      tasks: {},
      needsPerson: [],
      error: error.toJSON(),
    };
  }
}

/** The runs in the state folder, the latest first. */
export function listRuns(options: CallerOptions = {}): RunSummary[] {
  checkOptions("listRuns", options, CALLER_OPTIONS);
  const stateDir = findStateFolder(whereaboutsOf(options));
  return runIdsIn(stateDir).map((runId) => summarize(runFolder(stateDir, runId)));
}
