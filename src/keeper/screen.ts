import { MODE_CHANGES, QUERIES } from "./terminal-codes.js";

const KEPT_BYTES = 64 * 1024;
const MAX_MODES = 64;

/** A worker's recent output, enough to give a late viewer its screen. */
export class RecentScreen {
  #buffer: Buffer | null = null;
  #length = 0;
  #cut = false;
  /** Terminal modes set by output that is no longer kept. */
  readonly #modes = new Map<string, string>();

  add(bytes: Buffer): void {
    this.#buffer ??= Buffer.allocUnsafe(3 * KEPT_BYTES);
    for (let from = 0; from < bytes.length; ) {
      if (this.#length === this.#buffer.length) this.#forget(this.#buffer, this.#length - KEPT_BYTES);
      const copied = bytes.copy(this.#buffer, this.#length, from);
      this.#length += copied;
      from += copied;
    }
  }

  #forget(buffer: Buffer, count: number): void {
    const old = buffer.subarray(0, count);
    for (const [, modes = "", setting = ""] of old.includes(0x1b)
      ? old.toString("latin1").matchAll(MODE_CHANGES)
      : []) {
      for (const mode of modes.split(";")) if (this.#modes.size < MAX_MODES) this.#modes.set(mode, setting);
    }
    buffer.copyWithin(0, count, this.#length);
    this.#length -= count;
    this.#cut = true;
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

  replay(): Buffer {
    let text = this.#buffer?.toString("latin1", 0, this.#length) ?? "";
    // The cut may have gone through a character or a sequence; a line's start is a safe place.
    if (this.#cut) text = text.slice(text.indexOf("\n") + 1);
    const modes = [...this.#modes].map(([mode, setting]) => `\x1b[?${mode}${setting}`).join("");
    return Buffer.from(modes + text.replace(QUERIES, ""), "latin1");
  }
}
