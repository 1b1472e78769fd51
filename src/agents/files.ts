import { fstatSync, readSync } from "node:fs";
import { tailEntries } from "../journal/tail.js";
import { withFile } from "../os/files.js";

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

export function hasEntry(file: string, test: (entry: unknown) => boolean): boolean {
  let found = false;
  tailEntries(file, 0, (entry) => {
    found ||= test(entry);
  })();
  return found;
}
