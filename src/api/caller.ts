import { resolve } from "node:path";
import type { Environment } from "../core/team.js";
import type { Whereabouts } from "../journal/state-folder.js";
import type { CallerOptions } from "./options.js";

export function whereaboutsOf({ cwd = ".", env = process.env, stateDir }: CallerOptions): Whereabouts {
  const defined = Object.entries(env).filter(([, value]) => value !== undefined);
  return { cwd: resolve(cwd), env: Object.fromEntries(defined) as Environment, stateDir };
}
