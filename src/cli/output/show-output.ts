import type { Run } from "../../api/run.js";
import { createEventParser, type RunEvent } from "../../core/events/index.js";
import { harmlessLine } from "../../core/plain-text.js";
import { statusWords } from "../../core/report/facts.js";
import { RunStore } from "../../journal/store.js";
import { JournalTail } from "../../journal/tail.js";
import { changesOf, Wakeup } from "../../os/watch.js";
import { type Outlet, prefixFor, printGroup, printLines } from "./printers.js";
import { TaskOutputs } from "./task-output.js";

export interface OutputOptions {
  mode: "stream" | "grouped";
  coloured: boolean;
  /** Tasks that ended before this time are left out. */
  sinceMs: number;
  /** The lines that tell of an event. */
  tell(event: RunEvent): string[];
}

const ENDING = /^task\.(succeeded|failed|cancelled|skipped|needs_attention)$/;

/** Prints the tasks' output between the lines of progress, until `over` aborts and all of it is printed. */
export async function showOutput(
  run: Run,
  outlet: Outlet,
  { mode, coloured, sinceMs, tell }: OutputOptions,
  over: AbortSignal,
): Promise<void> {
  const store = new RunStore(run.dir);
  const outputs = new TaskOutputs(store, coloured);
  const [tail, parse] = [new JournalTail(store.journal), createEventParser(store.runId)];
  const wakeup = new Wakeup();

  function prefixOf(taskId: string): string {
    const task = store.state.tasks.get(taskId);
    return prefixFor(outlet, taskId, (task && store.state.index.ordinals.get(task)) ?? 0);
  }

  /** `ending` is the task's final status, or undefined while the task has not ended. */
  async function flush(taskId: string, ending: string | undefined): Promise<void> {
    if (mode === "stream") {
      for (const part of outputs.take(taskId, ending !== undefined))
        for (const lines of part.rest()) await printLines(outlet, lines, prefixOf(taskId));
    } else if (ending) {
      await printGroup(outlet, `${harmlessLine(taskId)}: ${statusWords(ending)}`, outputs.take(taskId, true));
    }
  }

  async function takeEvents(): Promise<void> {
    store.sync();
    for (const record of tail.read()) {
      const event = parse(record);
      if (!event) continue;
      outputs.see(event);
      const isPast = Date.parse(event.ts) < sinceMs;
      const ending = ENDING.exec(event.type)?.[1];
      if ("taskId" in event && isPast && ending) outputs.take(event.taskId, true);
      if (isPast) continue;
      if ("taskId" in event) await flush(event.taskId, ending);
      await printLines(outlet, tell(event));
    }
  }

  /** Each task gets one chunk in turn, so that one task's flood of output does not hold up the others. */
  async function takeLiveOutput(): Promise<void> {
    for (const taskId of [...outputs.parts.keys()]) {
      await flush(taskId, undefined);
      for (const part of outputs.parts.get(taskId) ?? []) {
        const lines = part.next();
        part.watch(wakeup.wake);
        if (!lines) continue;
        wakeup.wake();
        await printLines(outlet, lines, prefixOf(taskId));
      }
    }
  }

  try {
    for await (const _ of changesOf(store.journal, over, wakeup)) {
      await takeEvents();
      if (mode === "stream") await takeLiveOutput();
      // Writes to a file or a pipe are synchronous. Without this turn of the event loop, Ctrl-C would never be handled.
      await new Promise(setImmediate);
    }
    await takeEvents();
    for (const taskId of [...outputs.parts.keys()]) await flush(taskId, "unfinished");
  } finally {
    for (const taskId of [...outputs.parts.keys()]) outputs.take(taskId, true);
  }
}
