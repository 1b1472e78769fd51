import { execFileSync } from "node:child_process";
import { constants, openSync } from "node:fs";

// Real pipes. What Node calls a pipe is a socket, on which `echo x >/dev/stderr` fails.

/** Finds the system's own tools, whatever this process was given. */
export function systemEnv(): { PATH: string } {
  return { PATH: `${process.env.PATH}:/usr/bin:/bin` };
}

export function makeFifos(paths: string[]): void {
  execFileSync("mkfifo", ["-m", "600", ...paths], { env: systemEnv(), stdio: "pipe" });
}

export function openFifo(path: string): { readFd: number; writeFd: number } {
  // Opened first and without waiting, the reading end lets the writing end open at once.
  const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return { readFd, writeFd: openSync(path, constants.O_WRONLY) };
}
