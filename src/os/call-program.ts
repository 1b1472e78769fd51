import { closeSync, openSync } from "node:fs";
import { Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import type { Environment } from "../core/team.js";
import { type Exit, reapIfExited } from "./children.js";
import { closePipeEnd, openPipe } from "./pipe.js";
import { spawnProcess } from "./spawn.js";

/** A program closes its output a moment before it can be reaped. */
const EXIT_POLL_MS = 1;

export interface Answer extends Exit {
  stdout: string;
  stderr: string;
}

/** Gives the pid, and the descriptors from which to read the program's stdout and stderr. */
function start(argv: string[], env: Environment): { pid: number; outputs: number[] } {
  const [outputs, theirs]: [number[], number[]] = [[], []];
  const nothing = openSync("/dev/null", "r");
  try {
    while (outputs.length < 2) {
      const { readFd, writeFd } = openPipe();
      outputs.push(readFd);
      theirs.push(writeFd);
    }
    return { pid: spawnProcess({ argv, env, fds: { ...[nothing, ...theirs] } }), outputs };
  } catch (error) {
    for (const fd of outputs) closePipeEnd(fd);
    throw error;
  } finally {
    closeSync(nothing);
    for (const fd of theirs) closePipeEnd(fd);
  }
}

function textOf(stream: Socket): Promise<string> {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    text += chunk;
  });
  return new Promise((resolve) => stream.on("error", () => {}).once("close", () => resolve(text)));
}

/**
 * Runs a short program in this process's folder, in about half the time that `child_process` takes. An abort kills the
 * program and lets go of its output, which another process may be holding open.
 */
export function callProgram(argv: string[], env: Environment, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const { pid, outputs } = start(argv, env);
    const streams = outputs.map((fd) => new Socket({ fd, readable: true, writable: false }));
    const abandon = (): void => {
      process.kill(pid, "SIGKILL");
      for (const stream of streams) stream.destroy();
      reject(signal.reason);
    };
    signal.addEventListener("abort", abandon);
    const finish = async ([stdout = "", stderr = ""]: string[]): Promise<void> => {
      // SIGCHLD would not do, since a worker thread never gets it.
      let exit: Exit | null;
      try {
        for (exit = reapIfExited(pid); !exit; exit = reapIfExited(pid)) await pause(EXIT_POLL_MS);
      } finally {
        // From here on, the pid may be another process's.
        signal.removeEventListener("abort", abandon);
      }
      resolve({ ...exit, stdout, stderr });
    };
    Promise.all(streams.map(textOf)).then(finish).catch(reject);
  });
}
