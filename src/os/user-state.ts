import { isAbsolute, join } from "node:path";
import type { Environment } from "../core/team.js";

/** paneward's folder for what belongs to the user and to no project, or null for a user with no home. */
export function userStateFolder({ XDG_STATE_HOME, HOME }: Environment): string | null {
  if (XDG_STATE_HOME && isAbsolute(XDG_STATE_HOME)) return join(XDG_STATE_HOME, "paneward");
  return HOME && isAbsolute(HOME) ? join(HOME, ".local/state/paneward") : null;
}
