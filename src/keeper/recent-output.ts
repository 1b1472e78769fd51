import { ESCAPE_SEQUENCES } from "../core/plain-text.js";
import type { Bytes } from "./terminal-codes.js";

const KEPT_BYTES = 64 * 1024;
const COLOUR = /^\x1b\[[\d;:]*m$/;

/** The end of what a worker has printed. Without a terminal, that is all there is to show a late viewer. */
export class RecentOutput {
  #buffer: Buffer | null = null;
  #length = 0;
  #cut = false;

  add(bytes: Buffer): void {
    this.#buffer ??= Buffer.allocUnsafe(3 * KEPT_BYTES);
    for (let from = 0; from < bytes.length; ) {
      if (this.#length === this.#buffer.length) {
        this.#buffer.copyWithin(0, this.#length - KEPT_BYTES);
        this.#length = KEPT_BYTES;
        this.#cut = true;
      }
      const copied = bytes.copy(this.#buffer, this.#length, from);
      this.#length += copied;
      from += copied;
    }
  }

  /** The last line that holds any text. */
  lastLine(): string {
    const end = this.#buffer?.toString("utf8", Math.max(0, this.#length - 1024), this.#length) ?? "";
    return (
      end
        .trim()
        .split(/[\r\n]/)
        .at(-1) ?? ""
    );
  }

  /** The recent output with text and colours only. Replaying a bell, a copy or a query would make it happen again. */
  replay(): Bytes {
    const text = this.#buffer?.toString("latin1", 0, this.#length) ?? "";
    // The cut may have gone through a character or a sequence; a line's start is a safe place.
    return text
      .slice(this.#cut ? text.indexOf("\n") + 1 : 0)
      .replace(ESCAPE_SEQUENCES, (sequence) => (COLOUR.test(sequence) ? sequence : ""))
      .replaceAll("\x07", "");
  }
}
