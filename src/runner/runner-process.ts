import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import type { Environment } from "../core/team.js";
import { bareEnv, ownProgram, pickVariables } from "../os/own-programs.js";

/** Node reads these only as it starts. They slow it, and only a job provider's own connections need them. */
const NODE_START_VARIABLES = /^(NODE_EXTRA_CA_CERTS|NODE_OPTIONS|SSL_CERT_(FILE|DIR))$/;

/** A runner's process. It waits for its orders on stdin, and exits if stdin closes without any. */
export type RunnerProcess = ChildProcessByStdio<Writable, Readable, null>;

/** Starts a runner in a process session of its own, so that it outlives this process and its terminal. */
export function startRunnerProcess(callerEnv: Environment, forJobs: boolean): RunnerProcess {
  const env = { ...bareEnv(callerEnv), ...(forJobs ? pickVariables(callerEnv, NODE_START_VARIABLES) : {}) };
  const [node, script] = ownProgram("runner.cjs", callerEnv);
  const child = spawn(node, [script], { cwd: "/", env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
  child.stdin?.on("error", () => {});
  return child;
}

/** A runner's process that starts while the command line and the team are still being read. */
export class SpareRunner {
  #child: RunnerProcess | null;

  constructor(callerEnv: Environment) {
    this.#child = startRunnerProcess(callerEnv, false).on("error", () => {});
  }

  /** Hands over the spare process. Returns null if it has died or was already taken. */
  take(): RunnerProcess | null {
    const child = this.#child;
    this.#child = null;
    return child?.exitCode === null && child.signalCode === null ? child : null;
  }

  dismiss(): void {
    this.take()?.kill("SIGKILL");
  }
}
