import { spawn } from "node:child_process";
import {
  closeSync,
  createReadStream,
  existsSync,
  fsyncSync,
  openSync,
  readSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { Socket } from "node:net";
import { constants as system } from "node:os";
import { pipeline } from "node:stream/promises";
import { codeOf, messageOf } from "../core/errors.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import { makeFifos, openFifo } from "../os/fifo.js";
import { tell } from "./own-worker.js";

type Sink = NodeJS.WriteStream & { fd: number };
type Sinks = Record<"stdout" | "stderr", Sink>;

/** More than any pipe holds, so that draining ends even while a background process keeps writing. */
const DRAIN_BYTES = 1024 * 1024;

/** One output of a command, passed on and kept in a file. */
class Tee {
  readonly writer: number;
  readonly #reader: number;
  readonly #stream: Socket;
  readonly #file: number;
  readonly #path: string;
  readonly #sink: Sink;
  #bytes = 0;
  #cut = false;

  constructor(path: string, sink: Sink) {
    const fifo = `${path}.fifo`;
    makeFifos([fifo]);
    ({ readFd: this.#reader, writeFd: this.writer } = openFifo(fifo));
    rmSync(fifo);
    this.#file = openSync(path, "w", 0o600);
    this.#path = path;
    this.#sink = sink;
    // A reader that goes away, as after `| head`, must not end us before the outcome is on record.
    sink.removeAllListeners("error").on("error", () => {});
    this.#stream = new Socket({ fd: this.#reader, writable: false }).on("data", (chunk) => this.#take(chunk));
  }

  #take(chunk: Buffer): void {
    this.#sink.write(chunk);
    this.#bytes += chunk.length;
    this.#cut ||= this.#bytes > LIMITS.logBytes;
    try {
      if (!this.#cut) writeFileSync(this.#file, chunk);
    } catch {
      // A full disk is no reason to break off a command that cannot be run again.
      this.#cut = true;
    }
  }

  /** Takes what is left in the pipe, and gives whether a process still has it open. */
  #drain(): boolean {
    const buffer = Buffer.alloc(DRAIN_BYTES);
    try {
      for (const limit = this.#bytes + DRAIN_BYTES; this.#bytes <= limit; ) {
        const length = readSync(this.#reader, buffer);
        if (length === 0) return false;
        this.#take(Buffer.from(buffer.subarray(0, length)));
      }
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
    }
    return true;
  }

  finish(): void {
    if (!this.#stream.destroyed && this.#drain()) {
      // What the command left in the background would die of SIGPIPE without a reader.
      spawn("cat", { stdio: [this.#reader, this.#sink.fd, "ignore"] })
        .on("error", () => {})
        .unref();
    }
    this.#stream.destroy();
    fsyncSync(this.#file);
    closeSync(this.#file);
    if (this.#cut) writeFileSync(`${this.#path}.cut`, "", { mode: 0o600 });
  }
}

function exitOf([program = "", ...args]: string[], outputs: number[]): Promise<number> {
  return new Promise<number>((resolve, reject) => {
    const child = spawn(program, args, { stdio: ["inherit", ...outputs] });
    // Whoever stops `hold` means the command too. Its outcome is then unknown, so none is recorded.
    const passOn = (): void => {
      child.kill("SIGTERM");
      process.kill(process.pid, "SIGTERM");
    };
    process.once("SIGTERM", passOn);
    child.on("error", reject).on("exit", (code, signal) => {
      process.off("SIGTERM", passOn);
      resolve(signal ? 128 + system.signals[signal] : (code ?? 1));
    });
  }).catch((error) => {
    tell(`"${program}" could not be started: ${messageOf(error)}.`);
    return codeOf(error) === "ENOENT" ? 127 : 126;
  });
}

/** Runs a command, keeps its output in `STEM.stdout` and `STEM.stderr`, and gives its exit code as a shell would. */
export async function runKeepingOutput(argv: string[], stem: string, sinks: Sinks): Promise<number> {
  const tees = Object.entries(sinks).map(([name, sink]) => new Tee(`${stem}.${name}`, sink));
  const writers = tees.map(({ writer }) => writer);
  const exited = exitOf(argv, writers);
  for (const writer of writers) closeSync(writer);
  const exitCode = await exited;
  for (const tee of tees) tee.finish();
  return exitCode;
}

export async function replayOutput(stem: string, sinks: Sinks): Promise<void> {
  for (const [name, sink] of Object.entries(sinks)) {
    const path = `${stem}.${name}`;
    const kept = existsSync(path);
    try {
      if (kept) await pipeline(createReadStream(path), sink, { end: false });
    } catch (error) {
      // A reader that has had enough changes nothing about the outcome.
      if (codeOf(error) !== "EPIPE") throw error;
    }
    if (kept && !existsSync(`${path}.cut`)) continue;
    tell(`Not all of its ${name} was kept; the limit is ${formatBytes(LIMITS.logBytes)}.`);
  }
}
