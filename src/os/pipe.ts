import { closeSync } from "node:fs";
import { checked, libc } from "./libc.js";

const [F_SETFD, F_SETFL, FD_CLOEXEC] = [2, 4, 1];

const pipe = libc<[Int32Array]>("int pipe(void *fds)");
const close = libc<[number]>("int close(int fd)");
const dup2 = libc<[number, number]>("int dup2(int from, int to)");
// On Apple's processors a variadic function takes its arguments in another way, so it must be declared as one.
const fcntl = libc<[number, number, "int", number]>("int fcntl(int fd, int command, ...)");

/**
 * A real pipe, which no child inherits unasked. What Node calls a pipe is a socket, on which
 * `echo x >/dev/stderr` fails. A FIFO will not do either: on macOS, one large write to it never returns.
 */
export function openPipe(): { readFd: number; writeFd: number } {
  const fds = new Int32Array(2);
  checked("pipe", pipe(fds));
  const [readFd = -1, writeFd = -1] = fds;
  for (const fd of fds) fcntl(fd, F_SETFD, "int", FD_CLOEXEC);
  return { readFd, writeFd };
}

/** In a worker thread, Node warns if it is asked to close a descriptor that it did not open. */
export function closePipeEnd(fd: number): void {
  close(fd);
}

/** Node makes the descriptors that it reads non-blocking, and another program that is handed one would fail on it. */
export function makeBlocking(fd: number): void {
  checked("fcntl", fcntl(fd, F_SETFL, "int", 0));
}

/** Gives an open file another descriptor, in place of whatever had that one. */
export function moveDescriptor(from: number, to: number): void {
  checked("dup2", dup2(from, to));
  closeSync(from);
}
