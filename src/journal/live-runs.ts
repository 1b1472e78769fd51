import { PanewardError } from "../core/errors.js";
import { journalFile } from "./layout.js";
import { lockHolder } from "./lock.js";
import { readLogEnd } from "./log-reader.js";
import { runFolder } from "./state-folder.js";
import { RunStore } from "./store.js";

const LAST_RECORD_BYTES = 256;

/** Looks only at the journal's last line, which spares reading each of a project's many ended runs in full. */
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

/**
 * The live runs among `runIds`, which must have the latest first.
 * A run is live if it has not ended, and it has a runner, has a keeper or is the latest run.
 */
export function liveAmong(stateDir: string, runIds: string[]): string[] {
  return runIds.filter((id, index) => isLive(runFolder(stateDir, id), index === 0));
}

/** The latest run and the live ones. */
export function currentAmong(stateDir: string, runIds: string[]): string[] {
  return [...new Set([...runIds.slice(0, 1), ...liveAmong(stateDir, runIds)])];
}
