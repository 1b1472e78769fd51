import { readdirSync, readSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { formatBytes } from "../core/limits.js";
import { withFile } from "../os/files.js";

const CHUNK_BYTES = 256 * 1024;

interface Part {
  path: string;
  start: number;
  end: number;
}

function partsOf(log: string): Part[] {
  const prefix = `${basename(log)}.`;
  const sized = (path: string, start: number): Part[] => {
    const size = statSync(path, { throwIfNoEntry: false })?.size;
    return size ? [{ path, start, end: start + size }] : [];
  };
  const head = sized(log, 0);
  const starts = (head.length > 0 ? readdirSync(dirname(log)) : [])
    .filter((name) => name.startsWith(prefix))
    .map((name) => Number(name.slice(prefix.length)))
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
  return [...head, ...starts.flatMap((start) => sized(`${log}.${start}`, start))];
}

/** Gives null when the part has just been removed to make room. */
function readPart({ path, start, end }: Part, offset: number, maxBytes: number): Buffer | null {
  return withFile<Buffer | null>(path, null, (fd) => {
    const bytes = Buffer.allocUnsafe(Math.min(maxBytes, end - offset));
    return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, offset - start));
  });
}

/** Reads a log that may still be growing, through all its parts. A notice marks where bytes were dropped. */
export class LogReader {
  readonly #log: string;
  #offset: number;

  /** With `lastBytes`, reading starts that many bytes before the log's current end. */
  constructor(log: string, lastBytes = Infinity) {
    this.#log = log;
    this.#offset = Math.max(0, (partsOf(log).at(-1)?.end ?? 0) - lastBytes);
  }

  *read(): Generator<Buffer> {
    for (;;) {
      const part = partsOf(this.#log).find(({ end }) => end > this.#offset);
      if (!part) return;
      const dropped = part.start - this.#offset;
      if (dropped > 0) {
        this.#offset = part.start;
        yield Buffer.from(
          `\n[paneward: ${formatBytes(dropped)} (${dropped} bytes) of output were dropped here]\n`,
        );
      }
      const bytes = readPart(part, this.#offset, CHUNK_BYTES);
      this.#offset += bytes?.length ?? 0;
      if (bytes) yield bytes;
    }
  }
}

/** The end of a log as it was printed. */
export function readLogEnd(log: string, bytes: number): string {
  const chunks: Buffer[] = [];
  let size = 0;
  for (const chunk of new LogReader(log, bytes).read()) {
    chunks.push(chunk);
    size += chunk.length;
    // A worker that is still printing must not keep us here.
    if (size >= bytes) break;
  }
  return Buffer.concat(chunks).toString();
}
