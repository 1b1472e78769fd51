import { open } from "node:fs/promises";
import { codeOf } from "../core/errors.js";

/** A flush can hold up appends while it runs. Flushes are spaced out, so that many quick tasks share one flush. */
const BETWEEN_FLUSHES_MS = 200;

/** Gets finished work onto the disk soon after it is recorded, without any task waiting for that. */
export class BackgroundFlush {
  readonly #path: string;
  readonly #onFailure: (error: unknown) => void;
  #busy = false;
  #again = false;

  /**
   * The system reports a failed write only once, to whichever process flushes first. So `onFailure` must stop the run.
   */
  constructor(path: string, onFailure: (error: unknown) => void) {
    this.#onFailure = onFailure;
    this.#path = path;
  }

  request(): void {
    this.#again = this.#busy;
    if (this.#busy) return;
    this.#busy = true;
    // A missing journal is ignored here, because the journal's reader notices it.
    void this.#flush()
      .catch((error) => codeOf(error) === "ENOENT" || this.#onFailure(error))
      .then(() => setTimeout(() => this.#rested(), BETWEEN_FLUSHES_MS).unref());
  }

  #rested(): void {
    this.#busy = false;
    if (this.#again) this.request();
  }

  async #flush(): Promise<void> {
    const file = await open(this.#path, "r");
    await file.datasync().finally(() => file.close());
  }
}
