import type { DriveOptions } from "../api/options.js";
import type { Run } from "../api/run.js";
import { codeOf } from "../core/errors.js";
import type { RunEvent } from "../core/events/index.js";
import { commandFor } from "../core/quote.js";
import type { RunStatus } from "../core/report/types.js";
import type { SurfaceChoice } from "../core/team.js";
import { EXIT, type Invocation, printJson, report, say, warn } from "./invocation.js";
import { progressTeller } from "./render/progress.js";
import { statusLines } from "./render/status.js";
import { painterFor } from "./render/style.js";

const MAX_SELF_RESUMES = 3;

export interface ForegroundOptions {
  surface?: SurfaceChoice;
  detach?: boolean;
}

type Foreground = Invocation<ForegroundOptions>;

const EXIT_CODES: Record<RunStatus["status"], number> = {
  succeeded: EXIT.success,
  failed: EXIT.failed,
  needs_attention: EXIT.needsPerson,
  cancelled: EXIT.cancelled,
  interrupted: EXIT.failed,
  running: EXIT.success,
};

/** Ctrl-C or SIGTERM cancels the run, and a second one stops waiting for that. A hang-up ends only this process. */
export function cancelOnSignals(): AbortSignal {
  const abort = new AbortController();
  const onSignal = (): void => {
    if (abort.signal.aborted) process.exit(EXIT.cancelled);
    abort.abort();
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  return abort.signal;
}

/** Gives the run a detached runner, and says which variables its workers have lost. */
export async function resumeRun(run: Run, { surface }: Pick<DriveOptions, "surface">): Promise<void> {
  const { missingVariables } = await run.resume({ surface, detached: true });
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
  options: ForegroundOptions,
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
    tell(`The runner has died. Resuming the run (${resumes} of ${MAX_SELF_RESUMES}).`);
    await ensureRunner(run, options).catch((error) => {
      if (codeOf(error) !== "runner_died") throw error;
    });
    status = await run.wait();
  }
  cancelled.removeEventListener("abort", cancel);
  return status;
}

async function showPlainProgress(
  run: Run,
  invocation: Foreground,
  events: AsyncIterable<RunEvent>,
): Promise<void> {
  const tell = progressTeller(
    run,
    painterFor(invocation.options.json ? process.stderr : process.stdout, invocation.env),
  );
  for await (const event of events) say(invocation, ...tell(event));
}

/** Shows a run's progress until it ends, sums it up, and gives the exit code. `joined` leaves out its past. */
export async function followRun(
  run: Run,
  invocation: Foreground,
  cancelled: AbortSignal,
  joined: boolean,
): Promise<number> {
  const { options, env } = invocation;
  if (options.detach && !cancelled.aborted) {
    run.leave();
    return report(
      invocation,
      run.status(),
      `Run ${run.id} is under way. To follow it: ${commandFor(run.id, "watch")}`,
    );
  }

  say(invocation, `Run ${run.id}`);
  const over = new AbortController();
  const showing = showPlainProgress(run, invocation, run.events({ onlyNew: joined, signal: over.signal }));
  const status = await superviseRun(run, options, cancelled, (line) => say(invocation, line)).finally(() => {
    over.abort();
    return showing;
  });

  const paint = painterFor(options.json ? process.stderr : process.stdout, env);
  say(
    invocation,
    "",
    statusLines(status, { summary: true, paint, lastOutput: (id) => run.lastOutput(id) }).join("\n"),
  );
  if (options.json) printJson(status);
  return EXIT_CODES[status.status];
}
