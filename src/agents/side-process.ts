import type { Readable, Writable } from "node:stream";
import { codeOf } from "../core/errors.js";
import { loadExeca } from "../os/execa.js";
import type { AgentAttempt } from "./host.js";

const KEPT_CHARACTERS = 16 * 1024;
const DRAIN_MS = 200;

export const SIDE_DEADLINE_MS = 30_000;

export interface Pipes {
  stdin: Writable;
  stdout: Readable;
}

export interface SideExit {
  exitCode: number | null;
  timedOut: boolean;
  /** The end of stdout and stderr together. */
  output: string;
}

/**
 * Runs a short-lived program in an attempt's folder and environment. It has a process group of its own,
 * so that the deadline also ends whatever a wrapper script has started. `talk` must end its stdin.
 */
export async function runBeside(
  { cwd, env }: AgentAttempt,
  [program = "", ...args]: string[],
  talk: (child: Pipes) => void,
): Promise<SideExit> {
  const child = loadExeca()(program, args, {
    cwd,
    env,
    extendEnv: false,
    detached: true,
    buffer: false,
    reject: false,
  });
  const exit: SideExit = { exitCode: null, timedOut: false, output: "" };
  const keep = (text: string): void => {
    exit.output = (exit.output + text).slice(-KEPT_CHARACTERS);
  };
  const endGroup = (): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch (error) {
      if (codeOf(error) !== "ESRCH") keep(`\n${String(error)}`);
    }
  };
  // execa's own time-out would end only the group's leader.
  const deadline = setTimeout(() => {
    exit.timedOut = true;
    endGroup();
  }, SIDE_DEADLINE_MS);
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", keep);
  // A daemon that the program started may keep the pipes open for good.
  child.on("exit", () =>
    setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), DRAIN_MS).unref(),
  );
  talk(child);
  const { exitCode = null, originalMessage } = await child;
  clearTimeout(deadline);
  if (child.pid === undefined) keep(originalMessage ?? "");
  return { ...exit, exitCode };
}
