import { rendererFor } from "../agents/last-output.js";
import { printedLog, type ReadableLog, readableLog } from "../agents/readable-log.js";
import { renderLines } from "../agents/render.js";
import { isRound } from "../core/checks.js";
import { refusal } from "../core/errors.js";
import { createEventParser, type RunEvent } from "../core/events/index.js";
import { commandFor } from "../core/quote.js";
import { hasEnded, hasMembers, needsOf, requireOneTask, requireTask } from "../core/select.js";
import { remainsOf } from "../core/stage.js";
import type { Attempt, Task } from "../core/state.js";
import { attemptFile } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import { JournalTail, positionAt } from "../journal/tail.js";
import { batchedChangesOf, changesOf, Wakeup, watchChanges } from "../os/watch.js";
import { whileAlive } from "./presence.js";
import { streamStep } from "./step-stream.js";

export interface EventOptions {
  /** Wait for new events until the run ends, or no process of it is left. The default is true. */
  follow?: boolean | undefined;
  /** Leave out what is in the journal already. */
  onlyNew?: boolean | undefined;
  /** Aborting this signal ends the iteration, after the events written so far. It does not cancel the run. */
  signal?: AbortSignal | undefined;
}

export interface LogOptions {
  /**
   * Which attempt to show. The default is the latest attempt, together with the rounds that led to it. With `follow`,
   * the default includes later attempts too.
   */
  attempt?: number | undefined;
  follow?: boolean | undefined;
  /** Give the bytes that an agent printed, in place of its conversation. */
  raw?: boolean | undefined;
  /** Start this far from the end. */
  lastBytes?: number | undefined;
  signal?: AbortSignal | undefined;
}

export async function* streamEvents(
  store: RunStore,
  fromOffset: number,
  options: EventOptions,
): AsyncGenerator<RunEvent> {
  const tail = new JournalTail(store.journal, positionAt(store.journal, fromOffset));
  const parse = createEventParser(store.runId);
  let finished = false;
  function* fresh(): Generator<RunEvent> {
    for (const record of tail.read()) {
      const event = parse(record);
      if (!event) continue;
      finished = event.type === "run.finished";
      yield event;
    }
  }
  if (options.follow ?? true) {
    const alive = whileAlive(store, options.signal);
    try {
      for await (const _ of batchedChangesOf(store.journal, alive.signal)) {
        yield* fresh();
        if (finished) return;
      }
    } finally {
      alive.stop();
    }
  }
  yield* fresh();
}

/** Gives a function that turns chunks of an attempt's output into what a person should read. */
export function readableOutput(store: RunStore, attempt: Attempt): (chunk: Buffer | null) => Buffer {
  const render = rendererFor(store, attempt);
  return render ? renderLines(render) : (chunk) => chunk ?? Buffer.alloc(0);
}

async function* streamAttempt(
  store: RunStore,
  attempt: Attempt,
  { raw, lastBytes }: LogOptions,
  alive?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  const open = (): ReadableLog => (raw ? printedLog : readableLog)(store, attempt, lastBytes);
  let log: ReadableLog | undefined;
  if (alive) {
    const wakeup = new Wakeup();
    const watches = new Map<string, () => void>();
    try {
      for await (const _ of changesOf(store.journal, alive, wakeup)) {
        store.sync();
        if (remainsOf(attempt)) break;
        // Whether an agent runs in a pane is known only once the agent has started.
        if (attempt.agent && !attempt.process) continue;
        log ??= open();
        yield* log.read();
        for (const file of [attemptFile(store.runDir, attempt, "log"), ...log.files()]) {
          if (watches.has(file)) continue;
          watches.set(file, watchChanges(file, wakeup.wake));
          // The file may have changed after it was read and before the watch began.
          wakeup.wake();
        }
      }
    } finally {
      for (const stop of watches.values()) stop();
    }
  }
  log ??= open();
  yield* log.read();
  yield* log.end();
}

/** The logs of a group's tasks, one after another. */
async function* streamGroup(store: RunStore, group: Task, options: LogOptions): AsyncGenerator<Uint8Array> {
  if (options.follow) {
    const alive = whileAlive(store, options.signal);
    try {
      for await (const _ of changesOf(store.journal, alive.signal)) {
        store.sync();
        if (hasMembers(group) || hasEnded(group)) break;
      }
    } finally {
      alive.stop();
    }
  }
  if (!hasMembers(group)) requireOneTask(store.state, group.plan.id, "logs");
  let endsInLineBreak = true;
  for (const member of needsOf(store.state, group)) {
    const isToCome = options.follow && !hasEnded(member);
    if (!member.attempts[(options.attempt ?? 1) - 1] && !isToCome) continue;
    yield Buffer.from(`${endsInLineBreak ? "" : "\n"}[paneward: ${member.plan.id}]\n`);
    endsInLineBreak = true;
    for await (const chunk of streamLogs(store, member.plan.id, options)) {
      if (chunk.length > 0) endsInLineBreak = chunk.at(-1) === 0x0a;
      yield chunk;
    }
  }
}

export async function* streamLogs(
  store: RunStore,
  taskId: string,
  options: LogOptions,
): AsyncGenerator<Uint8Array> {
  store.sync();
  const task = requireTask(store.state, taskId);
  if (task.plan.group) return yield* streamGroup(store, task, options);
  const { attempts } = task;
  const isWhole = !options.raw && options.lastBytes === undefined;
  const latest = isWhole ? attempts.findLastIndex(({ cause }) => !isRound(cause)) + 1 : attempts.length;
  const first = options.attempt ?? Math.max(1, latest);
  if (!attempts[first - 1] && !(options.follow && first > attempts.length && !hasEnded(task))) {
    const message =
      attempts.length === 0
        ? `Task ${taskId} has not run (${task.phase}).`
        : `Task ${taskId} has no attempt ${first}; its last is ${attempts.length}.`;
    throw refusal("no_such_attempt", message, commandFor(store, "status"));
  }
  const alive = options.follow ? whileAlive(store, options.signal) : null;
  try {
    for (let number = first; ; number++) {
      for await (const _ of alive ? changesOf(store.journal, alive.signal) : []) {
        store.sync();
        if (attempts[number - 1] || hasEnded(task)) break;
      }
      const attempt = attempts[number - 1];
      if (attempt) yield* streamAttempt(store, attempt, options, alive?.signal);
      if (attempt && task.plan.check && !options.raw)
        yield* streamStep(store, task, attempt, "check", options.lastBytes, alive?.signal);
      if (attempt && task.plan.merge && !options.raw)
        yield* streamStep(store, task, attempt, "land", options.lastBytes, alive?.signal);
      if (!attempt || options.attempt !== undefined) return;
    }
  } finally {
    alive?.stop();
  }
}
