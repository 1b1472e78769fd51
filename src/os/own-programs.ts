import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Environment } from "../core/team.js";
import { MARKERS_VARIABLE } from "../core/worker-variables.js";

/** The argv of one of paneward's own programs. The build puts them, and every chunk, in one folder. */
export function ownProgram(
  name: "paneward.cjs" | "runner.cjs" | "keeper.cjs" | "view.cjs",
): [string, string] {
  return [process.execPath, join(dirname(fileURLToPath(import.meta.url)), name)];
}

export function pickVariables(env: Environment, names: RegExp): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
}

/** Enough to start Node, and the markers by which an outer run ends this one. */
export function bareEnv(env: Environment): Environment {
  return pickVariables(env, new RegExp(`^(PATH|TMPDIR|LD_LIBRARY_PATH|${MARKERS_VARIABLE})$`));
}
