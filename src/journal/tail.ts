import { readSync } from "node:fs";
import { withFile } from "../os/files.js";
import { type JsonObject, LineSplitter, parseObject } from "../wire/lines.js";

const CHUNK_BYTES = 256 * 1024;
const MAX_RECORD_BYTES = 16 * 1024 * 1024;
const SEAM_BYTES = 256;
const RECORD_START = /\{\s*"v"\s*:/g;

/** A reader's position. `seam` holds the bytes just before it, which show whether the file has been replaced. */
export interface Position {
  offset: number;
  seam: Buffer;
}

/** The record on a line. The record may follow garbage or another writer's torn record, with no line break between. */
export function recordOn(line: string): JsonObject | null {
  const whole = parseObject(line);
  if (whole) return whole;
  const starts = [...line.matchAll(RECORD_START)].slice(-8).reverse();
  for (const { index } of starts) {
    const record = index > 0 ? parseObject(line.slice(index)) : null;
    if (record) return record;
  }
  return null;
}

function seamAt(fd: number, offset: number): Buffer {
  const seam = Buffer.allocUnsafe(Math.min(offset, SEAM_BYTES));
  return seam.subarray(0, readSync(fd, seam, 0, seam.length, offset - seam.length));
}

export function positionAt(path: string, offset: number): Position {
  const seam = withFile<Buffer>(path, Buffer.alloc(0), (fd) => seamAt(fd, offset));
  return seam.length === Math.min(offset, SEAM_BYTES)
    ? { offset, seam }
    : { offset: 0, seam: Buffer.alloc(0) };
}

interface Rules {
  parse(line: string): JsonObject | null;
  maxLineBytes: number;
  /** Whether a truncated or replaced file is read from its start. */
  rewinds: boolean;
  endOffset: number;
}

const JOURNAL: Rules = {
  parse: recordOn,
  maxLineBytes: MAX_RECORD_BYTES,
  rewinds: true,
  endOffset: Infinity,
};

/** Reads a growing file of JSON lines, each byte once. */
export class JournalTail {
  readonly #path: string;
  readonly #chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  readonly #rules: Rules;
  #lines: LineSplitter;
  #position: Position;

  constructor(path: string, from: Position = { offset: 0, seam: Buffer.alloc(0) }, rules = JOURNAL) {
    this.#path = path;
    this.#rules = rules;
    this.#lines = new LineSplitter(rules.maxLineBytes);
    this.#position = from;
  }

  /** The end of the last whole line. */
  get offset(): number {
    return this.#position.offset - this.#lines.pendingBytes;
  }

  #nextStretch(fd: number): Buffer {
    const { rewinds, maxLineBytes, endOffset } = this.#rules;
    if (rewinds && !seamAt(fd, this.#position.offset).equals(this.#position.seam)) {
      this.#position = { offset: 0, seam: Buffer.alloc(0) };
      this.#lines = new LineSplitter(maxLineBytes);
    }
    const { offset, seam } = this.#position;
    const wanted = Math.min(CHUNK_BYTES, endOffset - offset);
    const bytes = this.#chunk.subarray(0, readSync(fd, this.#chunk, 0, wanted, offset));
    if (bytes.length === 0) return bytes;
    // Advance by bytes, not characters: a read can end inside a multi-byte character.
    const recent = Buffer.concat([seam, bytes.subarray(-SEAM_BYTES)]);
    this.#position = { offset: offset + bytes.length, seam: recent.subarray(-SEAM_BYTES) };
    return bytes;
  }

  /** The new records, up to where the file ended when its last stretch was read. */
  *read(): Generator<JsonObject> {
    for (let more = true; more; ) {
      const bytes = withFile<Buffer | null>(this.#path, null, (fd) => this.#nextStretch(fd));
      more = bytes?.length === CHUNK_BYTES;
      for (const line of bytes ? this.#lines.push(bytes) : []) {
        const record = line && this.#rules.parse(line);
        if (record) yield record;
      }
    }
  }
}

/**
 * Follows another program's file of JSON lines. Each call of the returned function passes the new lines to `take`.
 * A truncated file is never read again from its start, since `take` may be counting.
 */
export function tailEntries(
  file: string,
  offset: number,
  take: (entry: unknown) => void,
  endOffset = Infinity,
): () => void {
  const rules = { parse: parseObject, maxLineBytes: Infinity, rewinds: false, endOffset };
  const tail = new JournalTail(file, { offset, seam: Buffer.alloc(0) }, rules);
  return () => {
    for (const entry of tail.read()) take(entry);
  };
}
