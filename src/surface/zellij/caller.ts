import { join, resolve } from "node:path";
import type { Environment } from "../../core/team.js";
import { IS_LINUX } from "../../os/platform.js";

/** The name that the caller's session had when the caller's pane was opened, or null outside Zellij. */
export function callersSessionName(env: Environment): string | null {
  return (env.ZELLIJ && env.ZELLIJ_SESSION_NAME) || null;
}

/** Where Zellij keeps this user's sockets, in a folder for each version of its protocol. */
export function socketRoot(env: Environment): string {
  if (env.ZELLIJ_SOCKET_DIR) return resolve(env.ZELLIJ_SOCKET_DIR);
  if (IS_LINUX && env.XDG_RUNTIME_DIR?.startsWith("/")) return join(env.XDG_RUNTIME_DIR, "zellij");
  return resolve(env.TMPDIR || "/tmp", `zellij-${process.getuid?.()}`);
}
