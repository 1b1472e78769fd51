import { unlessAborted } from "./shared-call.js";

/** Does jobs one at a time, in their order. One that is aborted while it waits is never begun. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<T>(signal: AbortSignal, job: () => Promise<T>): Promise<T> {
    const done = this.#last.then(() => {
      signal.throwIfAborted();
      return job();
    });
    this.#last = done.catch(() => {});
    return unlessAborted(done, signal);
  }
}
