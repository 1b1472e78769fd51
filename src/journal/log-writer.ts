import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { codeOf } from "../core/errors.js";
import { isDiskFull } from "./append.js";

const RETRY_MS = 500;

/** The tail of a long log is kept in this many parts. */
const TAIL_PARTS = 8;

/**
 * An attempt's log. The first half of the size limit goes to the log file itself. Later output goes to parts that are
 * named for their starting offset, such as `1.log.134217728`. At the limit, the oldest part is removed.
 */
export class LogWriter {
  readonly #path: string;
  readonly #headBytes: number;
  readonly #partBytes: number;
  readonly #onRoom: () => void;
  #fd: number | null = null;
  #written = 0;
  #backlog: Buffer[] = [];
  #onStored: (() => void) | null = null;
  #timer: NodeJS.Timeout | undefined;
  /** The error that keeps the backlog from being written. */
  obstacle: unknown = null;

  constructor(path: string, limitBytes: number, onRoom: () => void) {
    this.#path = path;
    this.#headBytes = limitBytes / 2;
    this.#partBytes = limitBytes / 2 / TAIL_PARTS;
    this.#onRoom = onRoom;
  }

  /** Gives false if not all bytes could be written. The rest is kept, and `onRoom` is called once it is written. */
  write(bytes: Buffer): boolean {
    const rest = this.#backlog.length > 0 ? bytes : this.#store(bytes);
    if (rest.length === 0) return true;
    if (this.#backlog.push(Buffer.from(rest)) === 1) this.#timer = setTimeout(() => this.retry(), RETRY_MS);
    return false;
  }

  get isTooLarge(): boolean {
    return codeOf(this.obstacle) === "EFBIG";
  }

  /** Gives up on what has not been written, and tells how many bytes that is. */
  discard(): number {
    const { length } = Buffer.concat(this.#backlog.splice(0));
    if (length > 0) this.#caughtUp();
    return length;
  }

  /** Gives null if everything is written. Otherwise gives a promise that resolves once everything is. */
  close(): Promise<void> | null {
    if (this.#backlog.length === 0) {
      this.#closeFile();
      return null;
    }
    return new Promise((resolve) => {
      this.#onStored = resolve;
    });
  }

  #closeFile(): void {
    if (this.#fd !== null) closeSync(this.#fd);
    this.#fd = null;
  }

  retry(): void {
    clearTimeout(this.#timer);
    if (this.#backlog.length > 0 && this.write(Buffer.concat(this.#backlog.splice(0)))) this.#caughtUp();
  }

  #caughtUp(): void {
    this.obstacle = null;
    if (this.#onStored) this.#closeFile();
    (this.#onStored ?? this.#onRoom)();
  }

  /** Gives the bytes that could not be written. */
  #store(bytes: Buffer): Buffer {
    let done = 0;
    try {
      while (done < bytes.length) {
        const inTail = this.#written - this.#headBytes;
        const start = inTail < 0 ? 0 : this.#written - (inTail % this.#partBytes);
        const room = (inTail < 0 ? this.#headBytes : start + this.#partBytes) - this.#written;
        this.#fd ??= this.#open(start);
        const count = writeSync(this.#fd, bytes, done, Math.min(room, bytes.length - done));
        done += count;
        this.#written += count;
        if (count === room) this.#closeFile();
      }
    } catch (error) {
      // A full disk or a lack of file descriptors may pass.
      // The caller holds the worker back until a retry succeeds, so nothing is lost.
      // Waiting would not mend any other fault, such as a removed folder, so the bytes are then dropped.
      if (!isDiskFull(error) && !["EMFILE", "ENFILE"].includes(codeOf(error) ?? "")) done = bytes.length;
      else this.obstacle = error;
    }
    return bytes.subarray(done);
  }

  #open(start: number): number {
    const oldest = start - TAIL_PARTS * this.#partBytes;
    if (oldest >= this.#headBytes) rmSync(`${this.#path}.${oldest}`, { force: true });
    return openSync(start === 0 ? this.#path : `${this.#path}.${start}`, "a", 0o600);
  }
}
