const NEWLINE = 0x0a;

/** Cuts a stream of bytes into lines. Lines are decoded whole, so a read may end inside a character. */
export class LineSplitter {
  readonly #maxLineBytes: number;
  #parts: Buffer[] = [];
  #pendingBytes = 0;

  constructor(maxLineBytes: number) {
    this.#maxLineBytes = maxLineBytes;
  }

  /** The length of the line that has not ended yet. */
  get pendingBytes(): number {
    return this.#pendingBytes;
  }

  /** The lines that `chunk` completes. A line over the limit is not kept, and comes out as null. */
  push(chunk: Buffer): (string | null)[] {
    const lines: (string | null)[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      if (this.#pendingBytes + end - start > this.#maxLineBytes) lines.push(null);
      else if (this.#pendingBytes === 0) lines.push(chunk.toString("utf8", start, end));
      else lines.push(Buffer.concat([...this.#parts, chunk.subarray(start, end)]).toString());
      this.#parts = [];
      this.#pendingBytes = 0;
      start = end + 1;
    }
    this.#pendingBytes += chunk.length - start;
    if (this.#pendingBytes > this.#maxLineBytes) this.#parts = [];
    // A copy, because callers reuse their buffer.
    else if (start < chunk.length) this.#parts.push(Buffer.from(chunk.subarray(start)));
    return lines;
  }
}

export type JsonObject = Record<string, unknown>;

export function parseObject(text: string): JsonObject | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null && !Array.isArray(value)
      ? (value as JsonObject)
      : null;
  } catch {
    return null;
  }
}
