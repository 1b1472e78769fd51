import { checkOf, describeFault, faultOf, landOf } from "../core/checks.js";
import { describeLanding } from "../core/report/steps.js";
import type { Attempt, Task } from "../core/state.js";
import { LogReader } from "../journal/log-reader.js";
import { type LoggedStep, stepHeading, stepLog } from "../journal/step-log.js";
import type { RunStore } from "../journal/store.js";
import { changesOf, Wakeup, watchChanges } from "../os/watch.js";

/** The last line of a successful landing's output. A failed landing needs none, since its own output says why. */
function closingOfLanding({ landings }: Task, attempt: Attempt): string {
  const landing = landOf(attempt) && landings.find((one) => one.attempt === attempt.attempt);
  return landing
    ? `[paneward: ${describeLanding({ ...landing, moved: landing.commit !== landing.previous })}]\n`
    : "";
}

function closingOfCheck(task: Task, attempt: Attempt): string {
  const { stage } = checkOf(attempt) ?? {};
  if (stage?.is !== "ended") return "";
  const fault = faultOf(attempt);
  const other = stage.outcome === "succeeded" ? "passed." : "was cut short.";
  return `[paneward: the check ${fault ? describeFault(task, fault) : other}]\n`;
}

/**
 * The output of an attempt's check or landing. With `alive`, new output is followed until the task is past the step.
 */
export async function* streamStep(
  store: RunStore,
  task: Task,
  attempt: Attempt,
  step: LoggedStep,
  lastBytes: number | undefined,
  alive?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const wakeup = new Wakeup();
  let reader: LogReader | undefined;
  let stopWatching: (() => void) | undefined;
  let endsInLineBreak = true;
  function* fresh(): Generator<Buffer> {
    const log = stepLog(store.runDir, attempt, step);
    if (log === null) return;
    if (!reader) yield Buffer.from(stepHeading(attempt, step));
    if (alive) stopWatching ??= watchChanges(log, wakeup.wake);
    reader ??= new LogReader(log, lastBytes);
    for (const chunk of reader.read()) {
      endsInLineBreak = chunk.at(-1) === 0x0a;
      yield chunk;
    }
  }
  try {
    for await (const _ of alive ? changesOf(store.journal, alive, wakeup) : []) {
      store.sync();
      if (task.phase !== "active" || task.attempts.at(-1) !== attempt) break;
      if (step === "check" && landOf(attempt)) break;
      yield* fresh();
    }
    yield* fresh();
  } finally {
    stopWatching?.();
  }
  const closing = (step === "check" ? closingOfCheck : closingOfLanding)(task, attempt);
  if (closing) yield Buffer.from(endsInLineBreak ? closing : `\n${closing}`);
}
