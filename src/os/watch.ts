import { watch } from "node:fs";
import { basename, dirname } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const FALLBACK_POLL_MS = 25;
const BETWEEN_BATCHES_MS = 50;

/**
 * Calls back when a file may have changed, until the returned function is called. The folder is watched,
 * so the file may be missing or replaced. Other files whose names begin with its name count too.
 */
export function watchChanges(path: string, onChange: () => void): () => void {
  const name = basename(path);
  let timer: NodeJS.Timeout | undefined;
  // Only where the system has run out of watches, or the folder is not there yet.
  const poll = (): void => {
    timer ??= setInterval(onChange, FALLBACK_POLL_MS);
  };
  const start = (target: string) => {
    try {
      return watch(target, (_, changed) => (changed === null || changed.startsWith(name)) && onChange()).on(
        "error",
        poll,
      );
    } catch {
      poll();
      return null;
    }
  };
  // On macOS a folder's changes come late and in batches, and a file's at once.
  const watchers = (process.platform === "darwin" ? [dirname(path), path] : [dirname(path)]).map(start);
  return () => {
    for (const watcher of watchers) watcher?.close();
    clearInterval(timer);
  };
}

/** Lets a loop sleep until something has happened, without missing what happened while it was busy. */
export class Wakeup {
  #pending = false;
  #resolve: (() => void) | null = null;

  readonly wake = (): void => {
    this.#pending = true;
    this.#resolve?.();
  };

  async next(): Promise<void> {
    if (!this.#pending) {
      await new Promise<void>((resolve) => {
        this.#resolve = resolve;
      });
    }
    this.#pending = false;
    this.#resolve = null;
  }
}

/** Yields at once, and then whenever the file may have changed or `wakeup` is woken, until `signal` aborts. */
export async function* changesOf(
  path: string,
  signal?: AbortSignal,
  wakeup = new Wakeup(),
): AsyncGenerator<void, void> {
  const stop = watchChanges(path, wakeup.wake);
  signal?.addEventListener("abort", wakeup.wake);
  try {
    while (!signal?.aborted) {
      yield;
      await wakeup.next();
    }
  } finally {
    stop();
    signal?.removeEventListener("abort", wakeup.wake);
  }
}

/**
 * Like `changesOf`, for those who only look on. A lone change comes at once, and a stream of them in batches,
 * between which the process is not even woken: that would take a third of what a run of quick tasks costs.
 */
export async function* batchedChangesOf(path: string, signal: AbortSignal): AsyncGenerator<void> {
  while (!signal.aborted) {
    const dueAtMs = performance.now() + BETWEEN_BATCHES_MS;
    const changes = changesOf(path, signal);
    try {
      await changes.next();
      yield;
      await changes.next();
    } finally {
      await changes.return();
    }
    const restMs = dueAtMs - performance.now();
    if (restMs > 0) await pause(restMs, null, { signal }).catch(() => {});
  }
}
