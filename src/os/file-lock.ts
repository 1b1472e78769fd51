import { closeSync, openSync } from "node:fs";
import { withFile } from "./files.js";
import { libc, systemError } from "./libc.js";

// The kernel holds these locks across containers, frees them when their holder dies, and needs no room on a disk.

const [LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN] = [1, 2, 4, 8];
const LOOKERS_PATIENCE_MS = 2000;

const flock = libc<[number, number]>("int flock(int fd, int operation)");

export interface FileLock {
  /** A child that is given this descriptor keeps the lock held, should this process die. */
  fd: number;
  release(): void;
}

function attempt(fd: number, mode: number): "taken" | "busy" | "unsupported" {
  if (flock(fd, mode | LOCK_NB) === 0) return "taken";
  // Some network file systems have no locks.
  return systemError("flock").code === "EAGAIN" ? "busy" : "unsupported";
}

export function isLocked(path: string): boolean {
  return withFile(path, false, (fd) => attempt(fd, LOCK_SH) === "busy");
}

/** Locks a file or a folder. Returns null if the lock is already held. */
export function tryLock(path: string, flags: "r" | "a" = "r"): FileLock | null {
  const fd = openSync(path, flags, 0o600);
  // `isLocked` takes a shared lock for a moment. That does not count as a holder, so the lock is tried again.
  for (const endMs = performance.now() + LOOKERS_PATIENCE_MS; attempt(fd, LOCK_EX) === "busy"; ) {
    if (!isLocked(path) && performance.now() < endMs) continue;
    closeSync(fd);
    return null;
  }
  return lockOn(fd);
}

function lockOn(fd: number): FileLock {
  const release = (): void => {
    flock(fd, LOCK_UN);
    closeSync(fd);
  };
  return { fd, release };
}

/** A lock that is yet to be taken, with `awaitLock`. */
export const openLock = (path: string): FileLock => lockOn(openSync(path, "r"));

/** Blocks until the lock is free. It is then held by every process that shares the descriptor. */
export function awaitLock(fd: number): void {
  while (flock(fd, LOCK_EX) !== 0) {
    const error = systemError("flock");
    if (error.code !== "EINTR") throw error;
  }
}
