import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { PanewardError } from "../core/errors.js";
import { lockHolder } from "../journal/lock.js";
import { runFolder, runIdsIn } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import { checkSocketFolder } from "../wire/socket-folder.js";

/** A run's folder is renamed to this before it is removed, so that half a run is never taken for a run. */
export const REMOVING_PREFIX = ".removing-";
/** A new run's folder has a draft name for only a moment. A draft this old was left by a process that died. */
const ABANDONED_DRAFT_MS = 60 * 60_000;

export type SurveyedRun = { runId: string; runDir: string } & (
  | { standing: "unreadable"; store: null; error: PanewardError }
  | { standing: "live" | "interrupted" | "ended"; store: RunStore }
);

/** `dispatch` keeps its runs in a state folder of their own. */
export function stateFoldersIn(stateDir: string): string[] {
  return [stateDir, join(stateDir, "dispatch")];
}

function survey(runId: string, runDir: string): SurveyedRun {
  try {
    // The locks are read before the journal, because a process that has released its lock has finished writing.
    const [runner, keeper] = [lockHolder(runDir, "runner"), lockHolder(runDir, "keeper")];
    const store = new RunStore(runDir);
    const { finished } = store.state;
    const standing = runner || (finished && keeper) ? "live" : finished ? "ended" : "interrupted";
    return { runId, runDir, standing, store };
  } catch (error) {
    if (!(error instanceof PanewardError)) throw error;
    return { runId, runDir, standing: "unreadable", store: null, error };
  }
}

/** The runs of one state folder, the latest first. Each is read when its turn comes. */
export function* surveyRuns(stateDir: string): Generator<SurveyedRun> {
  for (const runId of runIdsIn(stateDir)) yield survey(runId, runFolder(realpathSync(stateDir), runId));
}

/**
 * An ended run's socket folder, if it is still there. The folder is provably ours, since its name comes from the run's
 * nonce and path. It is provably unused, since the run's locks are free. No other socket folder can be proved stale.
 */
export function staleSocketFolder({ standing, store }: SurveyedRun): string | null {
  try {
    return standing === "ended" && checkSocketFolder(store.socketFolder) ? store.socketFolder : null;
  } catch (error) {
    if (error instanceof PanewardError) return null;
    throw error;
  }
}

/** What is left of runs whose making or removal was cut short. */
export function halfRuns(stateDir: string, nowMs: number): string[] {
  const runs = join(stateDir, "runs");
  const isAbandoned = (name: string): boolean =>
    /^\.new-\w{6}$/.test(name) &&
    nowMs - (statSync(join(runs, name), { throwIfNoEntry: false })?.mtimeMs ?? nowMs) > ABANDONED_DRAFT_MS;
  return (existsSync(runs) ? readdirSync(runs) : [])
    .filter((name) => name.startsWith(REMOVING_PREFIX) || isAbandoned(name))
    .map((name) => join(runs, name));
}
