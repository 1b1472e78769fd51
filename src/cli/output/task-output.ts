import { printedLog, type ReadableLog, readableLog } from "../../agents/readable-log.js";
import type { RunEvent } from "../../core/events/index.js";
import { attemptAt } from "../../core/select.js";
import { attemptFile, stepFile } from "../../journal/layout.js";
import { LogReader } from "../../journal/log-reader.js";
import type { RunStore } from "../../journal/store.js";
import { watchChanges } from "../../os/watch.js";
import { createLineMaker } from "./shown-lines.js";

/** The log of an attempt's work, or of one of its other steps. */
class Part {
  readonly file: string;
  /** The heading that is shown when a task's output has several parts. */
  readonly title: string;
  isOver = false;
  readonly #open: () => ReadableLog;
  readonly #lines: (chunk: Buffer | null) => string[];
  readonly #watches = new Map<string, () => void>();
  #log: ReadableLog | undefined;
  #unread: Iterator<Buffer> | undefined;

  constructor(file: string, title: string, open: () => ReadableLog, coloured: boolean) {
    this.file = file;
    this.title = title;
    this.#open = open;
    this.#lines = createLineMaker(coloured);
  }

  /** The lines of the next chunk, or null if there is none for now. */
  next(): string[] | null {
    this.#log ??= this.#open();
    const earlier = this.#unread?.next();
    if (earlier && !earlier.done) return this.#lines(earlier.value);
    this.#unread = this.#log.read()[Symbol.iterator]();
    const { done, value } = this.#unread.next();
    return done ? null : this.#lines(value);
  }

  *rest(): Generator<string[]> {
    for (let lines = this.next(); lines; lines = this.next()) yield lines;
    for (const chunk of this.#log?.end() ?? []) yield this.#lines(chunk);
    yield this.#lines(null);
  }

  watch(wake: () => void): void {
    for (const file of [this.file, ...(this.#log?.files() ?? [])]) {
      if (this.#watches.has(file)) continue;
      this.#watches.set(file, watchChanges(file, wake));
      // The file may have changed after it was read and before the watch began.
      wake();
    }
  }

  unwatch(): void {
    for (const stop of this.#watches.values()) stop();
    this.#watches.clear();
  }
}

export type { Part };

function stepLog(file: string): ReadableLog {
  const reader = new LogReader(file);
  return { read: () => reader.read(), end: () => [], files: () => [] };
}

/** The logs that each task has written and that are yet to be shown in full, in their order. */
export class TaskOutputs {
  readonly parts = new Map<string, Part[]>();
  /**
   * The parts so far, by task and file. A restarted step writes to the same log, so reading goes on where it stopped.
   */
  readonly #seen = new Map<string, Map<string, Part>>();
  readonly #store: RunStore;
  readonly #coloured: boolean;

  constructor(store: RunStore, coloured: boolean) {
    this.#store = store;
    this.#coloured = coloured;
  }

  #add(taskId: string, file: string, title: string, open: () => ReadableLog): void {
    const seen = this.#seen.get(taskId) ?? new Map<string, Part>();
    const part = seen.get(file) ?? new Part(file, title, open, this.#coloured);
    this.#seen.set(taskId, seen.set(file, part));
    part.isOver = false;
    this.parts.set(taskId, [...new Set([...(this.parts.get(taskId) ?? []), part])]);
  }

  #end(taskId: string, file?: string): void {
    for (const part of this.parts.get(taskId) ?? []) part.isOver ||= part.file === (file ?? part.file);
  }

  see(event: RunEvent): void {
    const store = this.#store;
    if (event.type === "step.started") {
      const file = stepFile(store.runDir, { ...event, ...event.data }, "log");
      this.#add(event.taskId, file, `the ${event.data.step} of attempt ${event.attempt}`, () =>
        stepLog(file),
      );
    } else if (event.type === "worker.started" || event.type === "job.started") {
      if (!attemptAt(store.state, event)) store.sync();
      const attempt = attemptAt(store.state, event);
      if (!attempt) return;
      const open = (): ReadableLog => {
        // Only the latest state knows where an agent keeps its conversation.
        if (attempt.agent) store.sync();
        return (attempt.agent ? readableLog : printedLog)(store, attempt);
      };
      this.#add(event.taskId, attemptFile(store.runDir, event, "log"), `attempt ${event.attempt}`, open);
    } else if (event.type === "step.ended") {
      this.#end(event.taskId, stepFile(store.runDir, { ...event, ...event.data }, "log"));
    } else if (event.type === "worker.ended") {
      this.#end(event.taskId, attemptFile(store.runDir, event, "log"));
    } else if (event.type === "task.requeued" || event.type === "task.started") {
      this.#end(event.taskId);
    }
  }

  /** Removes and returns a task's finished parts, or with `all` every part. */
  take(taskId: string, all: boolean): Part[] {
    const parts = this.parts.get(taskId) ?? [];
    const left = all ? [] : parts.filter(({ isOver }) => !isOver);
    if (left.length > 0) this.parts.set(taskId, left);
    else this.parts.delete(taskId);
    if (all) this.#seen.delete(taskId);
    const taken = parts.filter((part) => !left.includes(part));
    for (const part of taken) part.unwatch();
    return taken;
  }
}
