import { openRun } from "../api/open-run.js";
import type { Run } from "../api/run.js";
import { ownRunFolder } from "../journal/find-run.js";
import { currentAmong } from "../journal/live-runs.js";
import { findStateFolder, runIdsIn } from "../journal/state-folder.js";
import type { Invocation } from "./invocation.js";

/** Which run a command takes when none is named. A command that changes a run never guesses among several live runs. */
const PURPOSES = {
  read: {},
  change: { forChange: true },
  "read live": { live: true },
  "change live": { live: true, forChange: true },
};

export function chosenRun({ cwd, env, options }: Invocation, purpose: keyof typeof PURPOSES): Run {
  return openRun({ cwd, env, stateDir: options.stateDir, runId: options.run, ...PURPOSES[purpose] });
}

/** The live runs other than `chosen`. Empty if the caller named a run or is a worker, since only that run is meant. */
export function otherLiveRuns({ cwd, env, options }: Invocation, chosen: Run): Run[] {
  const where = { cwd, env, stateDir: options.stateDir };
  if (options.run !== undefined || ownRunFolder(where)) return [];
  const stateDir = findStateFolder(where);
  return currentAmong(stateDir, runIdsIn(stateDir))
    .filter((runId) => runId !== chosen.id)
    .map((runId) => openRun({ ...where, runId }));
}
