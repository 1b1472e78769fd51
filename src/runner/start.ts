import { setTimeout as pause } from "node:timers/promises";
import { refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import { isDiskFull, writeFailure } from "../journal/append.js";
import { acquireLock, lockHolder } from "../journal/lock.js";
import { readSetup } from "../journal/setup.js";
import { RunStore } from "../journal/store.js";
import type { RunnerHandle } from "./handle.js";
import { Runner, type RunnerOptions } from "./runner.js";

const LOCK_POLL_MS = 10;

/**
 * Waits for a worker that holds the operator's lock to give out an id, as it may while there is no runner. A worker
 * that comes later sees this runner's lock, and gives out no id.
 */
async function outwaitWorker(runDir: string): Promise<void> {
  while (lockHolder(runDir, "operator")) await pause(LOCK_POLL_MS);
}

/** Takes the run's lock and drives it in this process. It settles once the runner takes requests. */
export function startRunner(runDir: string, options: RunnerOptions): Promise<RunnerHandle> {
  const { runId, envNames } = readSetup(runDir);
  let runner: Runner | undefined;

  async function drive(onReady: (missingVariables: string[]) => void): Promise<void> {
    const lock = acquireLock(runDir, "runner");
    if ("holder" in lock) {
      const message = `Run ${runId} is already being driven by process ${lock.holder.pid}.`;
      throw refusal("run_locked", message, commandFor({ runDir, runId }, "watch"));
    }
    try {
      await outwaitWorker(runDir);
      const store = new RunStore(runDir, { replay: true });
      if (store.state.finished) return;
      runner = new Runner(store, options);
      await runner.drive((env) => onReady(envNames.filter((name) => !Object.hasOwn(env, name))));
    } finally {
      lock.release();
    }
  }

  return new Promise((resolve, reject) => {
    const ready = (missingVariables: string[]): void =>
      resolve({ done, missingVariables, leave: () => runner?.leave() });
    const done: Promise<void> = drive((missing) => ready(missing)).catch((error) => {
      throw isDiskFull(error) && error.code !== "disk_full" ? writeFailure({ runDir, runId }, error) : error;
    });
    done.then(() => ready([]), reject);
  });
}
