import { realpathSync } from "node:fs";
import { PanewardError, refusal } from "../core/errors.js";
import { didYouMean } from "../core/suggest.js";
import { findRun } from "./find-run.js";
import { findStateFolder, runFolder, runIdsIn, type Whereabouts } from "./state-folder.js";
import { RunStore } from "./store.js";

/** The ids of a run's tasks. A run that cannot be read gives none, so that a search can go on to other runs. */
export function taskIdsOf(runDir: string): string[] {
  try {
    return [...new RunStore(realpathSync(runDir)).state.tasks.keys()];
  } catch (error) {
    if (error instanceof PanewardError) return [];
    throw error;
  }
}

/** The folder of a calling worker's own run, if that run has the task. Otherwise, of the latest run with the task. */
export function findRunWithTask(where: Whereabouts, taskId: string): string {
  const stateDir = findStateFolder(where);
  const candidates = new Set([findRun(where), ...runIdsIn(stateDir).map((id) => runFolder(stateDir, id))]);
  const seen = new Set<string>();
  for (const runDir of candidates) {
    for (const id of taskIdsOf(runDir)) seen.add(id);
    if (seen.has(taskId) || seen.has(taskId.normalize("NFC"))) return realpathSync(runDir);
  }
  const message = `No run in ${stateDir} has a task "${taskId}".${didYouMean(taskId, seen)}`;
  throw refusal("unknown_task", message, "paneward status");
}

export function taskIdsIn(stateDir: string): Set<string> {
  return new Set(runIdsIn(stateDir).flatMap((runId) => taskIdsOf(runFolder(stateDir, runId))));
}
