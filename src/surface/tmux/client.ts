import { spawn } from "node:child_process";
import { codeOf } from "../../core/errors.js";
import type { Environment } from "../../core/team.js";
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
export function runTmux(
  socket: string | null,
  commands: string[][],
  env: Environment,
  signal: AbortSignal,
): Promise<string> {
  const words = commands.flatMap((command, index) => [...(index > 0 ? [";"] : []), ...command.map(literal)]);
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // Without -u, a client with no UTF-8 locale turns what is not ASCII into "_".
    const client = spawn("tmux", ["-u", ...(socket === null ? [] : ["-S", socket]), ...words], {
      cwd: "/",
      env: pickVariables(env, LOGIN_VARIABLES),
      stdio: ["ignore", "pipe", "pipe"],
    });
    const printed = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const) {
      client[stream].setEncoding("utf8").on("data", (text: string) => {
        printed[stream] += text;
      });
    }
    // Kills the client and closes its pipes. If the server is stopped, a client exits with 0 on SIGTERM, and its output
    // stays open after its death.
    const abandon = (): void => {
      client.kill("SIGKILL");
      client.stdout.destroy();
      client.stderr.destroy();
      reject(signal.reason);
    };
    signal.addEventListener("abort", abandon);
    client.once("error", (error) =>
      reject(codeOf(error) === "ENOENT" ? new Error(`tmux was not found. ${INSTALL_TMUX}`) : error),
    );
    client.once("close", (code) => {
      signal.removeEventListener("abort", abandon);
      if (code === 0) resolve(printed.stdout);
      else reject(new TmuxError(`tmux: ${printed.stderr.trim() || `exit ${code}`}`));
    });
  });
}
