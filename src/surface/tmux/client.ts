import { codeOf } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
import { callProgram } from "../../os/call-program.js";
import { pickVariables } from "../../os/variables.js";

/**
 * The variables that tmux gets: those that a login sets, and no secrets. A server that we start keeps its environment
 * for the user's later sessions.
 */
const LOGIN_VARIABLES =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TERMINFO(_DIRS)?|LANG|LC_\w+|TZ|TMPDIR|TMUX_TMPDIR|XDG_\w+|LD_LIBRARY_PATH)$/;

export class TmuxError extends Error {}

export const INSTALL_TMUX = "Install tmux 3.2 or later, as in `apt install tmux` or `brew install tmux`.";

/** Escapes a final ";", since tmux ends a command at any argument that ends in one. */
function literal(argument: string): string {
  return argument.endsWith(";") ? `${argument.slice(0, -1)}\\;` : argument;
}

/** A command as text for tmux's own parser, which expands nothing inside single quotes. */
export function commandText(command: string[]): string {
  return command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
}

/** Runs commands in one call of the tmux client, and gives what they print. A null socket is the usual one. */
export async function runTmux(
  socket: string | null,
  commands: string[][],
  env: Environment,
  signal: AbortSignal,
): Promise<string> {
  const words = commands.flatMap((command, index) => [...(index > 0 ? [";"] : []), ...command.map(literal)]);
  // Without -u, a client with no UTF-8 locale turns what is not ASCII into "_".
  const argv = ["tmux", "-u", ...(socket === null ? [] : ["-S", socket]), ...words];
  // An abort must kill the client and close its pipes. If the server is stopped, a client exits with 0 on SIGTERM, and
  // its output stays open after its death.
  const { exitCode, stdout, stderr } = await callProgram(
    argv,
    pickVariables(env, LOGIN_VARIABLES),
    signal,
  ).catch((error) => {
    throw codeOf(error) === "ENOENT" ? new Error(`tmux was not found. ${INSTALL_TMUX}`) : error;
  });
  if (exitCode !== 0) throw new TmuxError(`tmux: ${stderr.trim() || `exit ${exitCode}`}`);
  return stdout;
}
