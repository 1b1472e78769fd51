import { hasEnded } from "../core/select.js";
import type { Task } from "../core/state.js";
import type { RunStore } from "../journal/store.js";
import { changesOf } from "../os/watch.js";

/** Lets any number of callers wait for a task each, with one watch on the journal. */
export class TaskEndings {
  readonly #store: RunStore;
  readonly #stopped = new AbortController();
  readonly #waiting = new Map<Task, { resolve: () => void; reject: (reason: unknown) => void }>();

  constructor(store: RunStore) {
    this.#store = store;
    store.onEvent = (event) => {
      const task = "taskId" in event ? store.state.tasks.get(event.taskId) : undefined;
      if (!task || !hasEnded(task)) return;
      this.#waiting.get(task)?.resolve();
      this.#waiting.delete(task);
    };
    this.#watch().catch((error) => this.stop(error));
  }

  async #watch(): Promise<void> {
    for await (const _ of changesOf(this.#store.journal, this.#stopped.signal)) this.#store.sync();
  }

  /** At most one caller may wait for a task at a time. */
  async of(task: Task): Promise<void> {
    if (hasEnded(task)) return;
    this.#stopped.signal.throwIfAborted();
    await new Promise<void>((resolve, reject) => this.#waiting.set(task, { resolve, reject }));
  }

  /** Rejects the waits for tasks that have not ended. If this is called twice, the first reason is kept. */
  stop(reason: unknown): void {
    this.#stopped.abort(reason);
    for (const { reject } of this.#waiting.values()) reject(this.#stopped.signal.reason);
    this.#waiting.clear();
  }
}
