import type { Environment } from "../core/team.js";
import { MARKERS_VARIABLE } from "../core/worker-variables.js";

export function pickVariables(env: Environment, names: RegExp): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
}

/** The variables needed to start Node, and the markers by which an outer run finds and ends this run's processes. */
export function bareEnv(env: Environment): Environment {
  return pickVariables(env, new RegExp(`^(PATH|TMPDIR|LD_LIBRARY_PATH|${MARKERS_VARIABLE})$`));
}

/** A `PATH` that finds the system's own tools, whatever `PATH` this process was given. */
export function systemEnv(): { PATH: string } {
  return { PATH: `${process.env.PATH}:/usr/bin:/bin` };
}
