import { existsSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { usageError } from "../core/errors.js";
import { didYouMean } from "../core/suggest.js";
import { setupFile } from "./layout.js";
import { liveAmong } from "./live-runs.js";
import { lockHolder } from "./lock.js";
import { checkRunId, findStateFolder, runFolder, runIdsIn, type Whereabouts } from "./state-folder.js";

export interface RunChoice extends Whereabouts {
  runId?: string | undefined;
  /** The caller means to change the run. If several runs are live, the caller must say which one. */
  forChange?: boolean | undefined;
  /** Prefer a live run to a later run that has ended. */
  live?: boolean | undefined;
}

/** The run's folder, if the caller is one of its workers and has not asked for another state folder. */
export function ownRunFolder({ env, stateDir }: Whereabouts): string | undefined {
  const own = stateDir ? undefined : env.PANEWARD_RUN_DIR;
  return own && existsSync(setupFile(own)) ? own : undefined;
}

/** The live runs that the caller may mean instead of the latest run. */
function contenders({ live, forChange }: RunChoice, stateDir: string, ids: string[]): string[] {
  if (live) return liveAmong(stateDir, ids);
  return forChange ? ids.filter((id) => lockHolder(runFolder(stateDir, id), "runner")) : [];
}

/**
 * Finds a run's folder. The named run comes first, then a calling worker's own run, then the latest run.
 * With `live`, the latest live run is preferred to the latest run.
 */
export function findRun(choice: RunChoice): string {
  const { runId } = choice;
  const own = ownRunFolder(choice);
  if (own && (runId === undefined || runId === basename(own))) return own;

  const stateDir = findStateFolder(choice);
  if (runId !== undefined) {
    checkRunId(runId);
    const candidates = [stateDir, ...(own ? [dirname(dirname(own))] : [])].map((folder) =>
      runFolder(folder, runId),
    );
    const found = candidates.find((runDir) => existsSync(setupFile(runDir)));
    if (found) return realpathSync(found);
    const message = `There is no run "${runId}" in ${stateDir}.${didYouMean(runId, runIdsIn(stateDir))}`;
    throw usageError("unknown_run", message, "paneward list");
  }

  const ids = runIdsIn(stateDir);
  if (ids[0] === undefined) {
    throw usageError("no_runs", `There is no run in ${stateDir}.`, "Start one with: paneward run");
  }
  const live = contenders(choice, stateDir, ids);
  if (choice.forChange && live.length > 1) {
    throw usageError(
      "several_runs",
      `Several runs are live: ${live.join(", ")}.`,
      `Say which, as in: --run ${live[0]}`,
    );
  }
  return realpathSync(runFolder(stateDir, (choice.live && live[0]) || ids[0]));
}
