import type { AttemptKey, StepKey } from "../core/events/index.js";

/** The version of the run folder, and the `v` of its events. */
export const FORMAT = 1;

// These helpers avoid `join`, whose normalising is slow at some twenty paths a task.
// A run's folder is a real path already.

export const journalFile = (runDir: string): string => `${runDir}/events.jsonl`;
export const setupFile = (runDir: string): string => `${runDir}/team.json`;
export const manifestFile = (runDir: string): string => `${runDir}/manifest.json`;

export const taskFolder = (runDir: string, taskId: string): string => `${runDir}/tasks/${taskId}`;
export const scratchFolder = (runDir: string, taskId: string): string =>
  `${taskFolder(runDir, taskId)}/scratch`;

/** The whole definition of a task that was added to a live run. */
export const specFile = (runDir: string, taskId: string): string => `${taskFolder(runDir, taskId)}/task.json`;

/** One of an attempt's files, such as `tasks/build/1.log`. */
export function attemptFile(runDir: string, key: AttemptKey, ending: string): string {
  return `${taskFolder(runDir, key.taskId)}/${key.attempt}.${ending}`;
}

/** One of a step's files, such as `tasks/build/1.prepare.log`. All starts of the step share the same files. */
export function stepFile(runDir: string, key: StepKey, ending: string): string {
  return attemptFile(runDir, key, `${key.step}.${ending}`);
}
