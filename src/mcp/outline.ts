const [NEWLINE, QUOTE, BACKSLASH] = Buffer.from('\n"\\');
const OPENERS = [...Buffer.from("{[")];
const CLOSERS = [...Buffer.from("}]")];
const LONGEST_OUTLINE_BYTES = 64 * 1024;

/**
 * Reduces each line of JSON to its outermost members, with nested values emptied, as in `{"params":{},"id":3}`.
 * That finds the id of a request which is too large to keep. Some clients send the id last.
 */
export class Outliner {
  #kept: number[] = [];
  #depth = 0;
  #at: "structure" | "string" | "escape" = "structure";

  /** The outlines of the lines that `chunk` completes. */
  push(chunk: Buffer): string[] {
    const outlines: string[] = [];
    for (const byte of chunk) {
      if (byte === NEWLINE) outlines.push(this.#endLine());
      else this.#take(byte);
    }
    return outlines;
  }

  #take(byte: number): void {
    const depthBefore = this.#depth;
    if (this.#at === "escape") this.#at = "string";
    else if (byte === QUOTE) this.#at = this.#at === "string" ? "structure" : "string";
    else if (this.#at === "string") this.#at = byte === BACKSLASH ? "escape" : "string";
    else if (OPENERS.includes(byte)) this.#depth++;
    else if (CLOSERS.includes(byte)) this.#depth--;
    if (Math.min(depthBefore, this.#depth) <= 1 && this.#kept.length < LONGEST_OUTLINE_BYTES)
      this.#kept.push(byte);
  }

  #endLine(): string {
    this.#depth = 0;
    this.#at = "structure";
    return Buffer.from(this.#kept.splice(0)).toString();
  }
}
