import { untilGone } from "../../api/presence.js";
import type { Run } from "../../api/run.js";
import { refusal } from "../../core/errors.js";
import { commandFor } from "../../core/quote.js";
import { requireOneTask } from "../../core/select.js";
import type { Task } from "../../core/state.js";
import { RunStore } from "../../journal/store.js";
import { changesOf } from "../../os/watch.js";
import { ensureRunner, MAX_SELF_RESUMES } from "../supervise.js";

/** Whether a person is still with the task after a part of their talk. */
export type Stay = "stays" | "left";

/** Follows one task, and sees to it that its run has a runner meanwhile. Call `close` when done. */
export class TaskWatch {
  readonly store: RunStore;
  readonly task: Task;
  readonly #run: Run;
  readonly #closed = new AbortController();

  constructor(run: Run, taskId: string) {
    this.#run = run;
    this.store = new RunStore(run.dir);
    this.task = requireOneTask(this.store.state, taskId, "open");
    this.#keepRunner().catch((error) => this.#closed.abort(error));
  }

  async #keepRunner(): Promise<void> {
    const { signal } = this.#closed;
    for (let resumes = 0; resumes <= MAX_SELF_RESUMES; resumes++) {
      await ensureRunner(this.#run, {});
      this.#run.leave();
      await untilGone(this.store, ["runner"], signal);
      if (signal.aborted || this.#run.status().endedAt !== null) return;
    }
    throw refusal(
      "runner_died",
      `The runner of ${this.#run.id} keeps dying.`,
      commandFor(this.store, "resume"),
    );
  }

  async until(isSo: () => boolean, giveUp?: AbortSignal): Promise<void> {
    const { signal } = this.#closed;
    for await (const _ of changesOf(
      this.store.journal,
      AbortSignal.any([signal, ...(giveUp ? [giveUp] : [])]),
    )) {
      this.store.sync();
      if (isSo()) return;
    }
    if (!giveUp) signal.throwIfAborted();
  }

  /** Runs `part`, and aborts its signal once `holds` returns false. */
  async during(holds: () => boolean, part: (over: AbortSignal) => Promise<Stay>): Promise<Stay> {
    const over = new AbortController();
    const watching = this.until(() => !holds(), over.signal).finally(() => over.abort());
    try {
      return await part(over.signal);
    } finally {
      over.abort();
      await watching;
    }
  }

  close(): void {
    this.#closed.abort();
  }
}
