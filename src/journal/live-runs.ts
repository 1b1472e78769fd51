import { PanewardError } from "../core/errors.js";
import { journalFile } from "./layout.js";
import { lockHolder } from "./lock.js";
import { readLogEnd } from "./log-reader.js";
import { runFolder } from "./state-folder.js";
import { RunStore } from "./store.js";

const LAST_RECORD_BYTES = 256;

/** A glance that spares reading each of a project's many ended runs. */
export function hasPlainlyEnded(runDir: string): boolean {
  return /"type":"run\.finished".*\n$/.test(readLogEnd(journalFile(runDir), LAST_RECORD_BYTES));
}

function isLive(runDir: string, isLatest: boolean): boolean {
  try {
    if (hasPlainlyEnded(runDir)) return false;
    if (lockHolder(runDir, "runner")) return true;
    // An old run that nobody resumed must not make every later command ask which run is meant.
    return (isLatest || lockHolder(runDir, "keeper") !== null) && !new RunStore(runDir).state.finished;
  } catch (error) {
    if (error instanceof PanewardError) return false;
    throw error;
  }
}

/** Of a folder's runs, the latest first: those that have not ended, and have a runner or a keeper or are the latest. */
export function liveAmong(stateDir: string, runIds: string[]): string[] {
  return runIds.filter((id, index) => isLive(runFolder(stateDir, id), index === 0));
}

/** The latest run and the live ones. */
export function currentAmong(stateDir: string, runIds: string[]): string[] {
  return [...new Set([...runIds.slice(0, 1), ...liveAmong(stateDir, runIds)])];
}
