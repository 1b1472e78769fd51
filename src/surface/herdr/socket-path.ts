import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { quoteCommand } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";

function namedSession(env: Environment): string | null {
  const name = env.HERDR_SESSION ?? "";
  return /^[\w.-]+$/.test(name) && !["default", ".", ".."].includes(name) ? name : null;
}

function sessionSocket(env: Environment): string {
  const configs = env.XDG_CONFIG_HOME || (env.HOME ? join(env.HOME, ".config") : tmpdir());
  const session = namedSession(env);
  return resolve(configs, "herdr", session ? join("sessions", session) : "", "herdr.sock");
}

/** The socket that `herdr` itself would use in this environment. */
export function herdrSocketPath(env: Environment): string {
  return env.HERDR_SOCKET_PATH ? resolve(env.HERDR_SOCKET_PATH) : sessionSocket(env);
}

export function isInsideHerdr(env: Environment): boolean {
  return env.HERDR_ENV === "1" && Boolean(env.HERDR_SOCKET_PATH);
}

/** A command that attaches to that socket's server, from any of the user's shells. */
export function attachCommand(env: Environment): string {
  const socket = herdrSocketPath(env);
  if (socket !== sessionSocket(env)) return quoteCommand(["env", `HERDR_SOCKET_PATH=${socket}`, "herdr"]);
  const session = namedSession(env);
  return quoteCommand(session ? ["herdr", "--session", session] : ["herdr"]);
}
