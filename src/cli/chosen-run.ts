import { openRun } from "../api/open-run.js";
import type { Run } from "../api/run.js";
import { ownRunFolder } from "../journal/find-run.js";
import { currentAmong } from "../journal/live-runs.js";
import { findStateFolder, runIdsIn } from "../journal/state-folder.js";
import type { Invocation } from "./invocation.js";

/** Which run a command takes when none is named. Those that change a run do not guess among several live ones. */
const PURPOSES = {
  read: {},
  change: { forChange: true },
  "read live": { live: true },
  "change live": { live: true, forChange: true },
};

export function chosenRun({ cwd, env, options }: Invocation, purpose: keyof typeof PURPOSES): Run {
  return openRun({ cwd, env, stateDir: options.stateDir, runId: options.run, ...PURPOSES[purpose] });
}

/** The live runs that reading `chosen` alone would hide. Whoever names a run, or works in one, means only that one. */
export function otherLiveRuns({ cwd, env, options }: Invocation, chosen: Run): Run[] {
  const where = { cwd, env, stateDir: options.stateDir };
  if (options.run !== undefined || ownRunFolder(where)) return [];
  const stateDir = findStateFolder(where);
  return currentAmong(stateDir, runIdsIn(stateDir))
    .filter((runId) => runId !== chosen.id)
    .map((runId) => openRun({ ...where, runId }));
}
