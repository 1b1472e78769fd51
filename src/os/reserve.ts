import { fstatSync } from "node:fs";
import { libc } from "./libc.js";
import { IS_LINUX } from "./platform.js";

const KEEP_SIZE = 1;

const fallocate = libc<[number, number, number, number]>(
  "int fallocate(int fd, int mode, long offset, long length)",
);

/** Sets room aside past a file's end, so that it can still grow on a full disk. Not every file system can. */
export function reserveRoom(fd: number, bytes: number): void {
  if (IS_LINUX) fallocate(fd, KEEP_SIZE, fstatSync(fd).size, bytes);
}
