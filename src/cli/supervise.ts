import { existsSync } from "node:fs";
import { join } from "node:path";
import { isatty } from "node:tty";
import type { DriveOptions } from "../api/options.js";
import type { Run } from "../api/run.js";
import { codeOf } from "../core/errors.js";
import { harmless } from "../core/plain-text.js";
import type { RunStatus } from "../core/report/types.js";
import { formerPlace } from "../journal/lock.js";
import { EXIT, warn } from "./invocation.js";
import { dieBy } from "./terminal.js";

export const MAX_SELF_RESUMES = 3;

/**
 * Ctrl-C or SIGTERM cancels the run. A second signal stops waiting for the cancel. A hang-up ends only this process.
 */
export function cancelOnSignals(): AbortSignal {
  const abort = new AbortController();
  const onTerminal = isatty(1);
  const onSignal = (): void => {
    // herdr follows its hang-up with SIGTERM, and a busy process may hear of the two in either order.
    if (onTerminal && !isatty(1)) dieBy("SIGHUP");
    if (abort.signal.aborted) process.exit(EXIT.cancelled);
    abort.abort();
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  return abort.signal;
}

/** Gives the run a detached runner, and warns of variables that the run began with but that are not set here. */
export async function resumeRun(
  run: Run,
  { surface, unattended }: Pick<DriveOptions, "surface" | "unattended">,
): Promise<void> {
  const former = formerPlace(run.dir);
  if (former)
    warn(
      harmless(
        `paneward: this run began as ${former}, and its tasks work in the folders that they had then.`,
      ),
    );
  const { missingVariables } = await run.resume({ surface, unattended, detached: true });
  if (missingVariables.length === 0) return;
  warn(`paneward: the run began with variables that are not set here: ${missingVariables.join(", ")}`);
}

/** Resumes the run unless it has a runner. */
export async function ensureRunner(run: Run, options: Pick<DriveOptions, "surface">): Promise<void> {
  if (run.status().status !== "interrupted") return;
  await resumeRun(run, options).catch((error) => {
    if (codeOf(error) !== "run_locked") throw error;
  });
}

/** Waits for the run's end, and replaces a runner that dies. */
export async function superviseRun(
  run: Run,
  options: Pick<DriveOptions, "surface">,
  cancelled: AbortSignal,
  tell: (line: string) => void,
): Promise<RunStatus> {
  const cancel = (): void => {
    tell("Cancelling the run. Press Ctrl-C again to stop waiting for it.");
    run
      .cancel()
      .catch(
        (error) => codeOf(error) === "run_ended" || tell(`The run could not be cancelled: ${error.message}`),
      );
  };
  if (cancelled.aborted) cancel();
  cancelled.addEventListener("abort", cancel);
  let status = await run.wait();
  for (let resumes = 1; status.status === "interrupted" && resumes <= MAX_SELF_RESUMES; resumes++) {
    const log = join(run.dir, "diagnostics.log");
    const hint = existsSync(log) ? ` ${log} may say why.` : "";
    tell(`The runner has died.${hint} Resuming the run (${resumes} of ${MAX_SELF_RESUMES}).`);
    await ensureRunner(run, options).catch((error) => {
      if (codeOf(error) !== "runner_died") throw error;
    });
    status = await run.wait();
  }
  cancelled.removeEventListener("abort", cancel);
  return status;
}
