import { join } from "node:path";
import type { AttemptKey } from "../core/events/index.js";

/** The version of the run folder, and the `v` of its events. */
export const FORMAT = 1;

export const journalFile = (runDir: string): string => join(runDir, "events.jsonl");
export const setupFile = (runDir: string): string => join(runDir, "team.json");
export const manifestFile = (runDir: string): string => join(runDir, "manifest.json");

export const taskFolder = (runDir: string, taskId: string): string => join(runDir, "tasks", taskId);
export const scratchFolder = (runDir: string, taskId: string): string =>
  join(taskFolder(runDir, taskId), "scratch");

/** The whole definition of a task that was added to a live run. */
export const specFile = (runDir: string, taskId: string): string =>
  join(taskFolder(runDir, taskId), "task.json");

/** One of an attempt's files, such as `tasks/build/1.log`. */
export function attemptFile(runDir: string, key: AttemptKey, ending: string): string {
  return join(taskFolder(runDir, key.taskId), `${key.attempt}.${ending}`);
}
