import type { Run } from "../api/run.js";
import { messageOf } from "../core/errors.js";
import type { RunEvent } from "../core/events/index.js";
import { commandFor } from "../core/quote.js";
import type { RunStatus } from "../core/report/types.js";
import { mayNeedPerson } from "../core/report/waiting.js";
import type { SurfaceChoice } from "../surface/registry.js";
import { EXIT, type Invocation, printJson, report, say, warn } from "./invocation.js";
import type { OutputOptions } from "./output/show-output.js";
import { isOnActions } from "./output/workflow-commands.js";
import { progressTeller } from "./render/progress.js";
import { statusLines } from "./render/status.js";
import { painterFor, takesColour } from "./render/style.js";
import { addressOf } from "./run-address.js";
import { superviseRun } from "./supervise.js";
import { BELL, hasScreen } from "./terminal.js";

export interface ForegroundOptions {
  surface?: SurfaceChoice;
  detach?: boolean;
  output?: OutputOptions["mode"];
  unattended?: boolean;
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

export function exitCodeOf({ status }: RunStatus): number {
  return EXIT_CODES[status];
}

function progressStream({ options }: Invocation): NodeJS.WriteStream {
  return options.json ? process.stderr : process.stdout;
}

function ring(invocation: Invocation): void {
  const stream = progressStream(invocation);
  if (stream.isTTY) stream.write(BELL);
}

/** Prints a line for each thing that happens until `wait` settles. `joined` leaves out the run's past. */
export async function withPlainProgress(
  run: Run,
  invocation: Invocation,
  joined: boolean,
  wait: () => Promise<RunStatus>,
): Promise<RunStatus> {
  say(invocation, `Run ${run.id}`);
  const tell = progressTeller(run, painterFor(progressStream(invocation), invocation.env));
  const over = new AbortController();
  const unsaid: string[] = [];
  const flush = (): void => void (unsaid.length > 0 && say(invocation, unsaid.splice(0).join("\n")));
  const show = async (): Promise<void> => {
    for await (const event of run.events({ onlyNew: joined, signal: over.signal })) {
      const lines = tell(event);
      // One write for all the events of a batch.
      if (lines.length > 0 && unsaid.length === 0) setImmediate(flush);
      unsaid.push(...lines);
      if (lines.length > 0 && mayNeedPerson(event.type)) ring(invocation);
    }
  };
  const showing = show().finally(flush);
  return wait().finally(() => {
    over.abort();
    return showing;
  });
}

/** Like `withPlainProgress`, but also prints the tasks' own output, for `--output`. */
async function withOutput(
  run: Run,
  invocation: Invocation,
  { mode, joined }: { mode: OutputOptions["mode"]; joined: boolean },
  wait: () => Promise<RunStatus>,
): Promise<RunStatus> {
  const { env } = invocation;
  const { showOutput } = await import("./output/show-output.js");
  say(invocation, `Run ${run.id}`);
  const stream = progressStream(invocation);
  const [paint, onActions] = [painterFor(stream, env), isOnActions(env)];
  const write = (text: string): Promise<void> =>
    new Promise((resolve) => stream.write(text, () => resolve()));
  const linesFor = progressTeller(run, paint);
  const tell = (event: RunEvent): string[] => {
    const lines = linesFor(event);
    if (lines.length > 0 && mayNeedPerson(event.type)) ring(invocation);
    return lines;
  };
  // Output counts from this process's start, because a retried task may end before we begin to follow the run.
  const sinceMs = joined ? performance.timeOrigin : 0;
  const coloured = takesColour(stream, env) || (onActions && !env.NO_COLOR);
  const over = new AbortController();
  const showing = showOutput(
    run,
    { paint, onActions, write },
    { mode, coloured, sinceMs, tell },
    over.signal,
  ).catch((error) => warn(`paneward: the tasks' output cannot be shown: ${messageOf(error)}`));
  return wait().finally(() => {
    over.abort();
    return showing;
  });
}

/** Gives null if the person leaves before the run ends. */
async function withDashboard(
  run: Run,
  invocation: Foreground,
  cancelled: AbortSignal,
): Promise<RunStatus | null> {
  const { Dashboard } = await import("./dashboard/dashboard.js");
  const dashboard = new Dashboard(run, { env: invocation.env, ownsRun: true });
  const ended = superviseRun(run, invocation.options, cancelled, (line) => dashboard.tell(line));
  return Promise.race([ended, dashboard.left.then(() => null)]).finally(() => dashboard.close());
}

export function summaryLines(run: Run, invocation: Invocation, status: RunStatus): string[] {
  const stream = progressStream(invocation);
  const paint = painterFor(stream, invocation.env);
  return statusLines(status, {
    summary: true,
    paint,
    width: stream.columns,
    lastOutput: (id) => run.lastOutput(id),
  });
}

/** Prints a run's summary and rings the bell. With `--json`, it also prints the run's status. */
export function sumUp(run: Run, invocation: Invocation, status: RunStatus): void {
  say(invocation, "", summaryLines(run, invocation, status).join("\n"));
  // No bell for a cancelled run: whoever cancelled it knows already.
  if (status.status !== "cancelled") ring(invocation);
  if (invocation.options.json) printJson(status);
}

/** Shows a run's progress until it ends, sums it up, and gives the exit code. `joined` leaves out its past. */
export async function followRun(
  run: Run,
  invocation: Foreground,
  cancelled: AbortSignal,
  joined: boolean,
  beforeSummary: () => void = () => {},
): Promise<number> {
  const { options } = invocation;
  const underWay = `Run ${run.id} is under way. To follow it: ${commandFor(addressOf(run), "watch")}`;
  if (options.detach && !cancelled.aborted) {
    run.leave();
    if (invocation.env.PANEWARD_TOKEN)
      warn("paneward: a run that a task starts is ended with that task, unless the task has keepChildren.");
    return report(invocation, run.status(), underWay);
  }

  const supervise = () => superviseRun(run, options, cancelled, (line) => say(invocation, line));
  const status = await (options.output
    ? withOutput(run, invocation, { mode: options.output, joined }, supervise)
    : hasScreen(invocation)
      ? withDashboard(run, invocation, cancelled)
      : withPlainProgress(run, invocation, joined, supervise));
  if (!status) {
    say(invocation, cancelled.aborted ? `Run ${run.id} is being cancelled.` : underWay);
    // The wait for the run's end cannot be called off, and would keep this process alive.
    process.exit(cancelled.aborted ? EXIT.cancelled : EXIT.success);
  }
  beforeSummary();
  sumUp(run, invocation, status);
  const summaryFile = isOnActions(invocation.env) && invocation.env.GITHUB_STEP_SUMMARY;
  if (summaryFile)
    (await import("./output/step-summary.js")).writeStepSummary(summaryFile, status, (id) =>
      run.lastOutput(id),
    );
  return exitCodeOf(status);
}
