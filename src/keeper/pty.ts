import { closeSync, writeSync } from "node:fs";
import { codeOf } from "../core/errors.js";
import { signalQuietly } from "../os/identity.js";
import {
  foregroundGroupOf,
  hasFlowControl,
  openTerminal,
  resizeTerminal,
  type Size,
} from "../os/terminal.js";
import { type OnOutput, OutputSource } from "./output.js";

const CTRL_Q = 0x11;
const CTRL_S = 0x13;
const WRITE_RETRY_MS = 10;
/** A program takes a moment to stop itself, and longer on a busy machine. A SIGCONT before that does nothing. */
const CONTINUE_AFTER_MS = [200, 1000, 3000, 10_000];
const MAX_UNREAD_ANSWER_BYTES = 64 * 1024;
const MAX_UNREAD_INPUT_BYTES = 8 * 1024 * 1024;

/** A worker's terminal. */
export class Pty {
  readonly path: string;
  /** The worker's end. While we hold it too, the terminal stays open even if the worker closes its own descriptors. */
  readonly slaveFd: number;
  readonly source: OutputSource;
  #holdsSlave = true;
  #input: Buffer = Buffer.alloc(0);
  #mayBeStopped = false;
  #continuations: NodeJS.Timeout[] = [];

  constructor(size: Size, onOutput: OnOutput) {
    const { masterFd, slaveFd, path } = openTerminal(size);
    this.path = path;
    this.slaveFd = slaveFd;
    this.source = new OutputSource(masterFd, "pty", onOutput);
  }

  write(bytes: Buffer): void {
    const stopAt = bytes.lastIndexOf(CTRL_S);
    if (stopAt >= 0 || bytes.includes(CTRL_Q)) this.#mayBeStopped = stopAt > bytes.lastIndexOf(CTRL_Q);
    const idle = this.#input.length === 0;
    if (this.#input.length < MAX_UNREAD_INPUT_BYTES) this.#input = Buffer.concat([this.#input, bytes]);
    if (idle) this.#flush();
  }

  /** Writes an answer to a query. A program that keeps asking and never reads its input gets no more answers. */
  answer(bytes: Buffer): void {
    if (bytes.length > 0 && this.#input.length < MAX_UNREAD_ANSWER_BYTES) this.write(bytes);
  }

  /**
   * Does what `fg` would after a Ctrl-Z. SIGCONT is sent on timers, without waiting to see a stopped process. The
   * system drops SIGTSTP where there is no shell, yet a program that sent itself SIGTSTP still waits for SIGCONT.
   */
  continueSoon(): void {
    const resume = (): void => {
      const group = this.source.open ? foregroundGroupOf(this.source.fd) : 0;
      if (group > 1) signalQuietly(-group, "SIGCONT");
    };
    for (const timer of this.#continuations) clearTimeout(timer);
    this.#continuations = CONTINUE_AFTER_MS.map((delayMs) => setTimeout(resume, delayMs));
  }

  /**
   * Undoes a Ctrl-S by sending Ctrl-Q. Nothing is sent if flow control is off: the program would then get Ctrl-Q as a
   * key, and might quit.
   */
  restartOutput(): void {
    if (!this.#mayBeStopped || !this.source.open) return;
    this.#mayBeStopped = false;
    if (hasFlowControl(this.source.fd)) this.write(Buffer.of(CTRL_Q));
  }

  #flush(): void {
    if (!this.source.open) return;
    try {
      this.#input = this.#input.subarray(writeSync(this.source.fd, this.#input));
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") this.#input = Buffer.alloc(0);
    }
    if (this.#input.length > 0) setTimeout(() => this.#flush(), WRITE_RETRY_MS);
  }

  resize(size: Size): void {
    if (this.source.open) resizeTerminal(this.source.fd, size);
  }

  releaseSlave(): void {
    if (this.#holdsSlave) closeSync(this.slaveFd);
    this.#holdsSlave = false;
  }
}
