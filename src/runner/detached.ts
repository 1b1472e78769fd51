import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { RunStore } from "../journal/store.js";
import { spawnKeeper } from "../keeper/client.js";
import { native } from "../os/native.js";
import { ownProgram } from "../os/own-programs.js";
import { type AwaitingOrders, type Spares, startAwaitingOrders } from "../os/spares.js";
import { bareEnv, pickVariables } from "../os/variables.js";
import { LineSplitter, parseObject } from "../wire/lines.js";
import { errorFrom } from "../wire/messages.js";
import type { RunnerHandle } from "./handle.js";
import type { RunnerOptions } from "./runner.js";

/** Node reads these only as it starts. They slow it, and only a job provider's own connections need them. */
const NODE_START_VARIABLES = /^(NODE_EXTRA_CA_CERTS|NODE_OPTIONS|SSL_CERT_(FILE|DIR))$/;

function startRunnerProcess(callerEnv: Environment, forJobs: boolean): AwaitingOrders {
  const env = { ...bareEnv(callerEnv), ...(forJobs ? pickVariables(callerEnv, NODE_START_VARIABLES) : {}) };
  return startAwaitingOrders(ownProgram("runner.cjs", callerEnv), env, "pipe");
}

/** Gives the run a runner in a process of its own. It settles once the runner takes requests. */
export function spawnRunner(store: RunStore, options: RunnerOptions, spares?: Spares): Promise<RunnerHandle> {
  const { runDir } = store;
  const { jobProviders, tasks } = store.setup.team;
  const hasJobs = Object.keys(jobProviders).length > 0 || tasks.some(({ work }) => work.kind === "job");
  if (hasJobs) spares?.dismiss(["runner"]);
  const child = spares?.take("runner") ?? startRunnerProcess(options.env, hasJobs);
  // Starting Node is most of what a new run waits for, so the runner and the keeper start side by side.
  const keeper = store.state.keeper === null ? spawnKeeper(store, options.env, spares) : null;
  child.stdin.end(JSON.stringify({ runDir, options: { ...options, keeper } }));
  // While those two start. Following the run needs it, and by then the install may have gone.
  native();

  return new Promise((resolve, reject) => {
    const lines = new LineSplitter(1024 * 1024);
    let failure: Error | undefined;
    const done = new Promise<void>((ended, gaveUp) => {
      child.once("error", gaveUp).once("close", () => (failure ? gaveUp(failure) : ended()));
    });
    const leave = (): void => {
      child.stdout?.destroy();
      child.unref();
    };
    child.stdout?.on("data", (chunk: Buffer) => {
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
