import { spawn } from "node:child_process";
import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { RunStore } from "../journal/store.js";
import { spawnKeeper } from "../keeper/client.js";
import { bareEnv, ownProgram, pickVariables } from "../process/own-programs.js";
import { LineSplitter, parseObject } from "../wire/lines.js";
import { errorFrom } from "../wire/messages.js";
import type { RunnerHandle } from "./handle.js";
import type { RunnerOptions } from "./runner.js";

/** Node reads these only as it starts. They slow it, and only a job provider's own connections need them. */
const NODE_START_VARIABLES = /^(NODE_EXTRA_CA_CERTS|NODE_OPTIONS|SSL_CERT_(FILE|DIR))$/;

/**
 * Starts a runner in a process session of its own, so that it outlives this process and its terminal.
 * It settles once the runner takes requests.
 */
export function spawnRunner(store: RunStore, options: RunnerOptions): Promise<RunnerHandle> {
  const { runDir } = store;
  const { jobProviders, tasks } = store.setup.team;
  const hasJobs = Object.keys(jobProviders).length > 0 || tasks.some(({ work }) => work.kind === "job");
  const env: Environment = {
    ...bareEnv(options.env),
    ...(hasJobs ? pickVariables(options.env, NODE_START_VARIABLES) : {}),
  };
  const [node, script] = ownProgram("runner.cjs");
  const child = spawn(node, [script], { cwd: "/", env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
  // Starting Node is most of what a new run waits for, so its two processes start side by side.
  const keeper = store.state.keeper === null ? spawnKeeper(store, options.env) : null;
  child.stdin.on("error", () => {}).end(JSON.stringify({ runDir, options: { ...options, keeper } }));

  return new Promise((resolve, reject) => {
    const lines = new LineSplitter(1024 * 1024);
    let failure: Error | undefined;
    const done = new Promise<void>((ended, gaveUp) => {
      child.once("error", gaveUp).once("close", () => (failure ? gaveUp(failure) : ended()));
    });
    const leave = (): void => {
      child.stdout.destroy();
      child.unref();
    };
    child.stdout.on("data", (chunk: Buffer) => {
      for (const message of lines.push(chunk).map((line) => parseObject(line ?? ""))) {
        if (message?.error) failure = errorFrom(message.error);
        else if (Array.isArray(message?.missingVariables))
          resolve({ done, leave, missingVariables: message.missingVariables });
      }
    });
    const died = () =>
      refusal(
        "runner_died",
        "The runner died as it started.",
        `See diagnostics.log in ${runDir}; then paneward resume`,
      );
    done.then(() => reject(died()), reject);
  });
}
