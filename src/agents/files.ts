import { existsSync, type FSWatcher, fstatSync, readSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import { withFile } from "../os/files.js";
import { LineSplitter, parseObject } from "../wire/lines.js";

const CHUNK_BYTES = 256 * 1024;
const UNWATCHED_POLL_MS = 1000;

function readAt(fd: number, offset: number, bytes: number): Buffer {
  const buffer = Buffer.allocUnsafe(bytes);
  return buffer.subarray(0, readSync(fd, buffer, 0, bytes, offset));
}

export function sizeOf(file: string): number {
  return withFile(file, 0, (fd) => fstatSync(fd).size);
}

/** The text of bytes that may begin inside a character. */
export function fromCharacterStart(bytes: Buffer): string {
  const start = bytes.findIndex((byte) => (byte & 0xc0) !== 0x80);
  return bytes.toString("utf8", Math.max(0, start));
}

/** At most the last `bytes` of a file, from a character's start. A missing file is empty. */
export function readEnd(file: string, bytes: number): string {
  return withFile(file, "", (fd) => {
    const { size } = fstatSync(fd);
    return fromCharacterStart(readAt(fd, Math.max(0, size - bytes), Math.min(size, bytes)));
  });
}

/** Gives a function that takes a stream's next bytes, and hands `take` each JSON line that they complete. */
export function entriesOf(take: (entry: unknown) => void): (chunk: Buffer) => void {
  const lines = new LineSplitter(Infinity);
  return (chunk) => {
    for (const entry of lines.push(chunk).map((line) => parseObject(line ?? ""))) if (entry) take(entry);
  };
}

/** Gives a function that hands `take` each JSON line that the file has gained since the last call. */
export function tailEntries(
  file: string,
  startOffset: number,
  take: (entry: unknown) => void,
  endOffset = Infinity,
): () => void {
  let offset = startOffset;
  const push = entriesOf(take);
  return () =>
    withFile(file, undefined, (fd) => {
      for (;;) {
        const chunk = readAt(fd, offset, Math.min(CHUNK_BYTES, endOffset - offset));
        if (chunk.length === 0) return;
        offset += chunk.length;
        push(chunk);
      }
    });
}

export function hasEntry(file: string, test: (entry: unknown) => boolean): boolean {
  let found = false;
  tailEntries(file, 0, (entry) => {
    found ||= test(entry);
  })();
  return found;
}

/** Calls `onChange` when a name in the folder changes. Neither the folder nor its parents need exist yet. */
export function watchFolder(
  folder: string,
  onChange: (name: string | null) => void,
  signal: AbortSignal,
): void {
  if (signal.aborted) return;
  if (!existsSync(folder)) {
    const missing = new AbortController();
    const stopWaiting = (): void => missing.abort();
    signal.addEventListener("abort", stopWaiting, { once: true });
    const look = (): void => {
      if (missing.signal.aborted || !existsSync(folder)) return;
      stopWaiting();
      watchFolder(folder, onChange, signal);
      onChange(null);
    };
    watchFolder(dirname(folder), look, missing.signal);
    queueMicrotask(look);
    return;
  }
  let watcher: FSWatcher | undefined;
  // The system's watches can run out, and an agent's failure must be noticed even then.
  const poll = (): void => {
    watcher?.close();
    const timer = setInterval(onChange, UNWATCHED_POLL_MS, null);
    signal.addEventListener("abort", () => clearInterval(timer), { once: true });
  };
  try {
    watcher = watch(folder, { signal }, (_event, name) => onChange(name)).once("error", poll);
  } catch {
    poll();
  }
}

export function watchFile(file: string, onChange: () => void, signal: AbortSignal): void {
  // On macOS a folder's watch hears of writes to a file only when the writer closes it.
  let watching = false;
  const watchItself = (): void => {
    if (watching || process.platform !== "darwin" || !existsSync(file)) return;
    watching = true;
    watchFolder(file, onChange, signal);
  };
  const onName = (name: string | null): void => {
    if (name !== null && name !== basename(file)) return;
    watchItself();
    onChange();
  };
  watchFolder(dirname(file), onName, signal);
  watchItself();
}
