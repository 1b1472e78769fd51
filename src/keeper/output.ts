import { readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { ReadStream } from "node:tty";
import { codeOf } from "../core/errors.js";

/** A pipe or a pty cannot hold more than this. Any further output comes from a process that is still running. */
const DRAIN_LIMIT_BYTES = 4 * 1024 * 1024;

/** Every source reads into this one buffer, so that memory stays flat whatever the workers print. */
const BUFFER = Buffer.allocUnsafe(64 * 1024);

/** Gets bytes that are valid only during the call. */
export type OnOutput = (bytes: Buffer) => void;

/** The reading end of a worker's pipe or pty. */
export class OutputSource {
  readonly fd: number;
  readonly onOutput: OnOutput;
  readonly #stream: Socket;

  constructor(fd: number, kind: "pipe" | "pty", onOutput: OnOutput) {
    this.fd = fd;

    this.onOutput = onOutput;
    const onread = { buffer: BUFFER, callback: (count: number) => this.onOutput(BUFFER.subarray(0, count)) };
    const options = { onread, writable: false } as SocketConstructorOpts;
    this.#stream =
      kind === "pty" ? new ReadStream(fd, options) : new Socket({ ...options, fd, readable: true });
    // Node reports the end of a pty while bytes are still in it, so those are drained. An empty, closed pty gives an
    // error.
    this.#stream.on("end", () => this.drain()).on("error", () => {});
    this.#stream.resume();
  }

  get open(): boolean {
    return !this.#stream.destroyed;
  }

  pause(): void {
    this.#stream.pause();
  }

  resume(): void {
    this.#stream.resume();
  }

  /** Reads what is there. Gives true if no process holds the other end any more. */
  drain(): boolean {
    try {
      for (let total = 0; this.open && total < DRAIN_LIMIT_BYTES; ) {
        const count = readSync(this.fd, BUFFER, 0, BUFFER.length, null);
        if (count === 0) return true;
        total += count;
        this.onOutput(BUFFER.subarray(0, count));
      }
      return !this.open;
    } catch (error) {
      return codeOf(error) !== "EAGAIN";
    }
  }

  close(): void {
    this.#stream.destroy();
  }
}
