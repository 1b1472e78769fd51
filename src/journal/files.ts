import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export function fsyncPath(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Replaces a file so that a reader sees the old one or the new one, never a part. */
export function writeWhole(
  path: string,
  content: string | Uint8Array,
  options: { fsync?: boolean; mode?: number } = {},
): void {
  const partial = `${path}.${process.pid}.part`;
  try {
    writeFileSync(partial, content, { mode: options.mode ?? 0o600 });
    if (options.fsync) fsyncPath(partial);
    renameSync(partial, path);
    if (options.fsync) fsyncPath(dirname(path));
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}
