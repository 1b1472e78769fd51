import { basename, dirname } from "node:path";
import { compareRuns, type Standing } from "../core/dashboard/runs.js";
import { PanewardError, type Problem } from "../core/errors.js";
import { countStatuses } from "../core/report/status.js";
import type { RunStatusName, TaskStatus, TaskStatusName } from "../core/report/types.js";
import { findRun } from "../journal/find-run.js";
import { findRunWithTask } from "../journal/find-task.js";
import { knownProjects, projectOf } from "../journal/project-index.js";
import { findStateFolder, runFolder, runIdsIn } from "../journal/state-folder.js";
import { whereaboutsOf } from "./caller.js";
import { checkOptions, LIST_OPTIONS, OPEN_OPTIONS } from "./check-options.js";
import type { ListOptions, OpenOptions } from "./options.js";
import { Run } from "./run.js";

export interface RunSummary {
  runId: string;
  /** The folder that holds `.paneward`, or a state folder of another name. */
  project: string;
  stateDir: string;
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

/** Opens a run, live or ended. Opening a run starts no process. */
export function openRun(options: OpenOptions = {}): Run {
  checkOptions("openRun", options, OPEN_OPTIONS);
  const where = whereaboutsOf(options);
  const { runId, taskId } = options;
  const byTask = runId === undefined && taskId !== undefined;
  return new Run(byTask ? findRunWithTask(where, taskId) : findRun({ ...options, ...where }), where.env);
}

function needOf({ id, status, waiting, error }: TaskStatus): RunSummary["needsPerson"] {
  const need = waiting?.needsPerson ? waiting : status === "needs_attention" ? error : null;
  return need ? [{ taskId: id, message: need.message }] : [];
}

export function summarize(runDir: string): RunSummary {
  const stateDir = dirname(dirname(runDir));
  const place = { runId: basename(runDir), project: projectOf(stateDir), stateDir };
  try {
    const { name, status, startedAt, endedAt, tasks } = new Run(runDir, {}).status();
    const needsPerson = tasks.flatMap(needOf);
    return {
      ...place,
      name,
      status,
      startedAt,
      endedAt,
      tasks: countStatuses(tasks),
      needsPerson,
      error: null,
    };
  } catch (error) {
    if (!(error instanceof PanewardError)) throw error;
    const unknown = { name: null, startedAt: null, endedAt: null, tasks: {}, needsPerson: [] };
    return { ...place, ...unknown, status: "unreadable", error: error.toJSON() };
  }
}

function standingOf({ status, startedAt, needsPerson }: RunSummary): Standing {
  return { status, startedAt, needsPerson: needsPerson.length > 0 };
}

/** The runs in the state folder, the latest first. */
export function listRuns(options: ListOptions = {}): RunSummary[] {
  checkOptions("listRuns", options, LIST_OPTIONS);
  const where = whereaboutsOf(options);
  if (options.all) {
    return knownProjects(where)
      .flatMap(({ stateDir, runIds }) => runIds.map((runId) => summarize(runFolder(stateDir, runId))))
      .sort((a, b) => compareRuns(standingOf(a), standingOf(b)));
  }
  const stateDir = findStateFolder(where);
  return runIdsIn(stateDir).map((runId) => summarize(runFolder(stateDir, runId)));
}
