import { awakeMs } from "./clock.js";

/** The longest delay that Node's timers take. A timer with a longer delay fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls back once the machine has been awake for a delay of any length, unless the returned function is called first. */
export function after(delayMs: number, callback: () => void, clock: () => number = awakeMs): () => void {
  const dueAtMs = clock() + delayMs;
  let timer: NodeJS.Timeout;
  const arm = (): void => {
    const stepMs = Math.min(Math.max(0, dueAtMs - clock()), LONGEST_TIMER_MS);
    timer = setTimeout(() => (dueAtMs - clock() >= 1 ? arm() : callback()), stepMs);
  };
  arm();
  return () => clearTimeout(timer);
}

/** A time limit that can stand still. */
export class Countdown {
  readonly #onZero: () => void;
  #leftMs: number;
  #running: { sinceMs: number; cancel: () => void } | null = null;

  constructor(limitMs: number, onZero: () => void) {
    this.#leftMs = limitMs;
    this.#onZero = onZero;
  }

  run(): void {
    this.#running ??= { sinceMs: awakeMs(), cancel: after(this.#leftMs, this.#onZero) };
  }

  pause(): void {
    if (!this.#running) return;
    this.#running.cancel();
    this.#leftMs -= awakeMs() - this.#running.sinceMs;
    this.#running = null;
  }
}

export class DeadlineError extends Error {}

/**
 * Runs a call that may throw or hang. Past the deadline, or when `outer` aborts, the call's signal is aborted and the
 * call is no longer awaited.
 */
export function withDeadline<T>(
  what: string,
  deadlineMs: number,
  call: (signal: AbortSignal) => T | Promise<T>,
  outer?: AbortSignal,
): Promise<T> {
  const abort = new AbortController();
  const giveUp = (): void => abort.abort(outer?.reason);
  const cancel = after(deadlineMs, () =>
    abort.abort(new DeadlineError(`${what} gave no answer in ${deadlineMs} ms`)),
  );
  outer?.addEventListener("abort", giveUp);
  return new Promise<T>((resolve, reject) => {
    outer?.throwIfAborted();
    abort.signal.addEventListener("abort", () => reject(abort.signal.reason));
    Promise.resolve(call(abort.signal)).then(resolve, reject);
  }).finally(() => {
    cancel();
    outer?.removeEventListener("abort", giveUp);
  });
}
