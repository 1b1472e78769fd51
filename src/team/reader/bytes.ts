import { closeSync, constants, fstatSync, openSync, readSync, statSync } from "node:fs";
import { usageError } from "../../core/errors.js";

const CHUNK_BYTES = 64 * 1024;

export interface ReadOptions {
  /**
   * Refuses a pipe or a device.
   * The runner sets this, because a pipe could keep it waiting, and its `/dev/stdin` is not the caller's.
   */
  regularOnly?: boolean;
}

/** A file's bytes, or null past the limit. A pipe or a device has no size to check first, so the bytes are counted. */
export function readToEnd(file: number, limitBytes: number): Buffer | null {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let totalBytes = 0; totalBytes <= limitBytes; ) {
    const bytesRead = readSync(file, buffer);
    if (bytesRead === 0) return Buffer.concat(chunks);
    chunks.push(Buffer.from(buffer.subarray(0, bytesRead)));
    totalBytes += bytesRead;
  }
  return null;
}

function openRegular(path: string): number {
  const stats = statSync(path);
  // Open without blocking, since a FIFO may have taken the file's place after the `stat`.
  if (stats.isFile() || stats.isDirectory()) return openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  throw usageError(
    "file_unreadable",
    `${path} is not a regular file, and a live run reads no pipe or device.`,
    "Save the text in a file, or give the text itself.",
  );
}

/** A file's bytes, or null if it has more than the limit. */
export function readBytes(
  path: string,
  limitBytes: number,
  { regularOnly }: ReadOptions = {},
): Buffer | null {
  // Node gives its child processes a socket for stdin, and Linux cannot open one by its path.
  if (!regularOnly && path === "/dev/stdin" && fstatSync(0).isSocket()) return readToEnd(0, limitBytes);
  const file = regularOnly ? openRegular(path) : openSync(path, "r");
  try {
    return readToEnd(file, limitBytes);
  } finally {
    closeSync(file);
  }
}
