import { closeSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../core/errors.js";

export function fsyncPath(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Replaces a file so that a reader sees the old content or the new, never a part. Returns the file's path. */
export function writeWhole(
  path: string,
  content: string | Uint8Array,
  options: { fsync?: boolean; mode?: number } = {},
): string {
  const partial = `${path}.${process.pid}.part`;
  try {
    writeFileSync(partial, content, { mode: options.mode ?? 0o600 });
    if (options.fsync) fsyncPath(partial);
    renameSync(partial, path);
    if (options.fsync) fsyncPath(dirname(path));
    return path;
  } catch (error) {
    rmSync(partial, { force: true });
    throw error;
  }
}

/** Calls `use` with the file open for reading. A missing file gives `missing`. */
export function withFile<T>(path: string, missing: T, use: (fd: number) => T): T {
  let fd: number;
  try {
    fd = openSync(path, "r");
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return missing;
    throw error;
  }
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}
