import type { Environment } from "../core/team.js";
import { SURFACES } from "./registry.js";

/** The variables by which a multiplexer tells its panes where they are. */
export const MULTIPLEXER_VARIABLES = new RegExp(SURFACES.map(({ variables }) => variables.source).join("|"));

/** Whether a variable of `env` describes the pane that the caller is in. */
export function describesPane(name: string, env: Environment): boolean {
  if (!name.startsWith("TERM_PROGRAM")) return MULTIPLEXER_VARIABLES.test(name);
  return SURFACES.some(({ termProgram }) => termProgram !== undefined && termProgram === env.TERM_PROGRAM);
}
