import { checkOf, describeFault, faultOf } from "../core/checks.js";
import type { Attempt, Task } from "../core/state.js";
import { checkHeading, checkLog } from "../journal/check-log.js";
import { LogReader } from "../journal/log-reader.js";
import type { RunStore } from "../journal/store.js";
import { changesOf, Wakeup, watchChanges } from "../os/watch.js";

function closingOf(task: Task, attempt: Attempt): string {
  const { stage } = checkOf(attempt) ?? {};
  if (stage?.is !== "ended") return "";
  const fault = faultOf(attempt);
  const other = stage.outcome === "succeeded" ? "passed." : "was cut short.";
  return `[paneward: the check ${fault ? describeFault(task, fault) : other}]\n`;
}

/** The output of an attempt's check. With `alive` it is followed, until the task has moved on from that attempt. */
export async function* streamCheck(
  store: RunStore,
  task: Task,
  attempt: Attempt,
  lastBytes: number | undefined,
  alive?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const wakeup = new Wakeup();
  let reader: LogReader | undefined;
  let stopWatching: (() => void) | undefined;
  let endsInLineBreak = true;
  function* fresh(): Generator<Buffer> {
    const log = checkLog(store.runDir, attempt);
    if (log === null) return;
    if (!reader) yield Buffer.from(checkHeading(attempt));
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
      yield* fresh();
    }
    yield* fresh();
  } finally {
    stopWatching?.();
  }
  const closing = closingOf(task, attempt);
  if (closing) yield Buffer.from(endsInLineBreak ? closing : `\n${closing}`);
}
