import { open } from "node:fs/promises";

/** A flush can hold up the appends that come during it, so a stream of quick tasks shares one. */
const BETWEEN_FLUSHES_MS = 200;

/** Gets finished work onto the disk soon after it is recorded, without any task waiting for that. */
export class BackgroundFlush {
  readonly #path: string;
  #busy = false;
  #again = false;

  constructor(path: string) {
    this.#path = path;
  }

  request(): void {
    this.#again = this.#busy;
    if (this.#busy) return;
    this.#busy = true;
    // A failure shows again at the next append, where it stops the run.
    void this.#flush()
      .catch(() => {})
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
