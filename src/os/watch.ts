import { existsSync, type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { setTimeout as pause } from "node:timers/promises";

const FALLBACK_POLL_MS = 25;
const BETWEEN_BATCHES_MS = 50;
/** A slow poll is enough for an agent's files: they are watched for hours, and nobody waits on each change. */
const LASTING_POLL_MS = 1000;

type Stop = () => void;
type OnName = (name: string | null) => void;

function watchExisting(path: string, onName: OnName, pollMs: number): Stop {
  let watcher: FSWatcher | undefined;
  let timer: NodeJS.Timeout | undefined;
  // Polling is the fallback for when the system has run out of watches.
  const poll = (): void => {
    timer ??= setInterval(onName, pollMs, null);
  };
  try {
    watcher = watch(path, (_, name) => onName(name)).on("error", poll);
  } catch {
    poll();
  }
  return () => {
    watcher?.close();
    clearInterval(timer);
  };
}

/** Tells which name in a folder has changed, or null for any. Neither the folder nor its parents need exist yet. */
function watchNames(folder: string, onName: OnName, pollMs: number): Stop {
  if (existsSync(folder)) return watchExisting(folder, onName, pollMs);
  let isWaiting = true;
  const look = (): void => {
    if (!isWaiting || !existsSync(folder)) return;
    isWaiting = false;
    stop();
    stop = watchExisting(folder, onName, pollMs);
    onName(null);
  };
  let stop = watchNames(dirname(folder), look, pollMs);
  queueMicrotask(look);
  return () => {
    isWaiting = false;
    stop();
  };
}

/**
 * Calls back when a file may have changed, until the returned function is called. The folder is watched,
 * so the file may be missing or replaced. Other files whose names begin with its name count too.
 */
export function watchChanges(path: string, onChange: () => void, pollMs = FALLBACK_POLL_MS): Stop {
  const own = basename(path);
  let stopOwn: Stop | undefined;
  // On macOS a folder's changes come late and in batches, while a file's come at once. So the file is watched too.
  const watchItself = (): void => {
    if (process.platform === "darwin" && existsSync(path)) stopOwn ??= watchExisting(path, onName, pollMs);
  };
  const onName: OnName = (name) => {
    if (name !== null && !name.startsWith(own)) return;
    watchItself();
    onChange();
  };
  const stop = watchNames(dirname(path), onName, pollMs);
  watchItself();
  return () => {
    stop();
    stopOwn?.();
  };
}

/** `watchChanges`, until `signal` aborts. */
export function watchFile(file: string, onChange: () => void, signal: AbortSignal): void {
  if (signal.aborted) return;
  signal.addEventListener("abort", watchChanges(file, onChange, LASTING_POLL_MS), { once: true });
}

/** Calls back when any file in a folder may have changed, until `signal` aborts. */
export function watchFolder(folder: string, onChange: () => void, signal: AbortSignal): void {
  if (signal.aborted) return;
  signal.addEventListener("abort", watchNames(folder, onChange, LASTING_POLL_MS), { once: true });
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
 * Like `changesOf`, for a process that only watches a run. A lone change comes at once, and a stream of changes comes
 * in batches. Between batches the process is not woken at all, since waking for every change would take a third of what
 * a run of quick tasks costs.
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
