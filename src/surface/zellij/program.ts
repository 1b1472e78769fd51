import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import type { Environment } from "../../core/team.js";
import { pickVariables } from "../../os/variables.js";

/** The first version that opens a pane without taking focus. */
export const OLDEST = "0.45.0";
export const INSTALL_ZELLIJ = `Install Zellij ${OLDEST} or later, as in \`brew install zellij\` or \`cargo install --locked zellij\`.`;

/** A server that we start hands its environment to every pane in it: what a login sets, and no secrets. */
const PASSED_ON =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|LD_LIBRARY_PATH|ZELLIJ_(SOCKET_DIR|CONFIG_\w+))$/;

const MOST_OUTPUT_BYTES = 64 * 1024 * 1024;

export interface Printed {
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

export function runProgram(
  [program = "", ...args]: string[],
  env: Environment,
  signal: AbortSignal,
): Promise<Printed> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const options = { cwd: "/", env: pickVariables(env, PASSED_ON), maxBuffer: MOST_OUTPUT_BYTES };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      signal.removeEventListener("abort", abandon);
      if (error?.code === "ENOENT") reject(new Error(`${program} was not found. ${INSTALL_ZELLIJ}`));
      else if (typeof error?.code === "string")
        reject(new Error(`${program} could not be run: ${error.code}`));
      else resolve({ exitCode: child.exitCode, stdout, stderr });
    });
    // A client whose server has died may spin for good.
    const abandon = (): void => {
      child.kill("SIGKILL");
      reject(signal.reason);
    };
    signal.addEventListener("abort", abandon);
    child.stdin?.end();
  });
}

export function failureOf({ exitCode, stderr }: Printed): Error {
  return new Error(
    `zellij: ${stderr.trim() || (exitCode === 0 ? "no answer that makes sense" : `exit ${exitCode}`)}`,
  );
}

/** The program's version if it is too old. One that gives no number is taken to be new. */
async function oldVersionOf(program: string, env: Environment, signal: AbortSignal): Promise<string | null> {
  const version = /\d+\.\d+\.\d+/.exec((await runProgram([program, "--version"], env, signal)).stdout)?.[0];
  return version && version.localeCompare(OLDEST, "en", { numeric: true }) < 0 ? version : null;
}

export async function checkClientVersion(env: Environment, signal: AbortSignal): Promise<void> {
  const old = await oldVersionOf("zellij", env, signal);
  if (old) throw new Error(`Zellij ${old} is too old: its new panes take the focus. ${INSTALL_ZELLIJ}`);
}

/** A session outlives an upgrade. Only Linux keeps the program that a process was started from. */
export async function checkServerVersion(pid: number, env: Environment, signal: AbortSignal): Promise<void> {
  // Another user's program is never run.
  if (statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid !== process.getuid?.()) return;
  const old = await oldVersionOf(`/proc/${pid}/exe`, env, signal);
  if (!old) return;
  throw new Error(
    `This session still runs on Zellij ${old}, which is too old. Start a new session with Zellij ${OLDEST} or later.`,
  );
}
