import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../core/team.js";
import { makeFifos, openFifo, systemEnv } from "../os/fifo.js";
import { type OnOutput, OutputSource } from "./output.js";

const FIFOS_AT_ONCE = 8;

export interface Pipe {
  path: string;
  writeFd: number;
  source: OutputSource;
}

/** The pipes and ptys of one keeper, and the starting of processes that must inherit none but their own. */
export class Spawner {
  readonly #folder: string;
  readonly #buffer = Buffer.allocUnsafe(64 * 1024);
  readonly #devNull = openSync("/dev/null", "r+");
  readonly #freeFifos: string[] = [];
  readonly #sparePipes: Pipe[] = [];
  readonly #ptys = new Set<OutputSource>();
  #fifosMade = 0;

  constructor(socketFolder: string) {
    this.#folder = socketFolder;
  }

  readPty(fd: number, onOutput: OnOutput): OutputSource {
    const source = new OutputSource(fd, "pty", this.#buffer, onOutput);
    this.#ptys.add(source);
    return source;
  }

  openPipe(onOutput: OnOutput): Pipe {
    const spare = this.#sparePipes.pop();
    if (spare) {
      spare.source.onOutput = onOutput;
      spare.source.resume();
      return spare;
    }
    const path = this.#freeFifos.pop() ?? this.#makeFifos();
    const { readFd, writeFd } = openFifo(path);
    return { path, writeFd, source: new OutputSource(readFd, "pipe", this.#buffer, onOutput) };
  }

  /** Only for a pipe that no process holds any more, and before its reader has been told of that. */
  recycle({ path, source }: Pipe): void {
    source.onOutput = () => {};
    try {
      this.#sparePipes.push({ path, source, writeFd: openSync(path, constants.O_WRONLY) });
    } catch {
      // The next worker gets a new pipe, or is told why there is none.
      source.close();
    }
  }

  #makeFifos(): string {
    const paths = Array.from({ length: FIFOS_AT_ONCE }, () =>
      join(this.#folder, `${process.pid}-${++this.#fifosMade}.fifo`),
    );
    makeFifos(paths);
    this.#freeFifos.push(...paths.slice(1));
    return paths[0] as string;
  }

  /** Starts a process in a session of its own. */
  spawn(
    [file = "", ...args]: string[],
    cwd: string,
    env: Environment,
    stdin: number | null,
    output: number,
  ): ChildProcess {
    const stdio: (number | "ignore")[] = [stdin ?? this.#devNull, output, output];
    // A pty's master is not closed on exec, so it is covered with /dev/null.
    for (const pty of this.#ptys) {
      if (pty.open) stdio[pty.fd] = this.#devNull;
      else this.#ptys.delete(pty);
    }
    return spawn(file, args, {
      cwd,
      env,
      detached: true,
      stdio: Array.from(stdio, (entry) => entry ?? "ignore"),
    });
  }

  /** Leaves a `cat` to log what kept children print, for as long as they live. Without a reader they would die. */
  handOver(source: OutputSource, logFile: string): void {
    const log = openSync(logFile, "a", 0o600);
    const argv = ["/bin/sh", "-c", "exec cat 2>/dev/null"];
    this.spawn(argv, "/", systemEnv(), source.fd, log)
      .on("error", (error) => console.error(error))
      .unref();
    closeSync(log);
  }
}
