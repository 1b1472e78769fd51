import { addAbortListener } from "node:events";

/** A question that many may ask at once. They share one call, which is given up when the last of them leaves. */
export class SharedCall<T> {
  readonly #call: (signal: AbortSignal) => Promise<T>;
  #current: { answer: Promise<T>; stop: AbortController; askers: number } | null = null;

  constructor(call: (signal: AbortSignal) => Promise<T>) {
    this.#call = call;
  }

  async ask(signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    if (!this.#current) {
      const stop = new AbortController();
      this.#current = { answer: this.#call(stop.signal), stop, askers: 0 };
    }
    const current = this.#current;
    current.askers++;
    try {
      return await unlessAborted(current.answer, signal);
    } finally {
      if (--current.askers === 0) {
        this.#current = null;
        current.stop.abort();
      }
    }
  }
}

export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = addAbortListener(signal, () => reject(signal.reason));
    promise.then(resolve, reject).finally(() => listener[Symbol.dispose]());
  });
}
