import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { codeOf } from "../core/errors.js";
import { withoutMarkers } from "./caller.js";
import type { AgentAttempt } from "./host.js";

const KEPT_CHARACTERS = 16 * 1024;
const DRAIN_MS = 200;

export const SIDE_DEADLINE_MS = 30_000;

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
export function runBeside(
  attempt: AgentAttempt,
  [program = "", ...args]: string[],
  talk: (child: ChildProcessWithoutNullStreams) => void,
): Promise<SideExit> {
  const env = withoutMarkers(attempt.env, attempt.definition.env);
  const child = spawn(program, args, { cwd: attempt.cwd, env, detached: true });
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
  const deadline = setTimeout(() => {
    exit.timedOut = true;
    endGroup();
  }, SIDE_DEADLINE_MS);
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", keep);
  // A program may exit without reading. Its exit says more than the broken pipe does.
  child.stdin.on("error", () => child.stdin.destroy());
  child.on("error", (error) => keep(error.message));
  child.on("exit", (exitCode) => {
    exit.exitCode = exitCode;
    // A daemon that it started may keep the pipes open for good.
    setTimeout(() => [child.stdout, child.stderr].map((stream) => stream.destroy()), DRAIN_MS).unref();
  });
  talk(child);
  return new Promise((resolve) => {
    child.on("close", () => {
      clearTimeout(deadline);
      resolve(exit);
    });
  });
}
