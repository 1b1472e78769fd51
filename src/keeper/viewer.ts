import type { Socket } from "node:net";
import type { JsonObject } from "../wire/lines.js";
import type { Size } from "./protocol.js";

/** How far a viewer may fall behind before it skips ahead. */
const MAX_BEHIND_BYTES = 1024 * 1024;

/** More than this in one stretch is a flood: nobody can read it, and drawing it takes a core from the work. */
const FLOOD_BYTES = 2 * 1024 * 1024;
const STRETCH_MS = 250;

/** A viewer that skips ahead is left alone this long. */
const REST_MS = 400;

const MAX_SIDE = 10_000;

/** What a viewer is showing. */
export interface Shown {
  replay(): Buffer;
  keys(bytes: Buffer): void;
  resize(size: Size): void;
  viewerLeft(viewer: Viewer): void;
}

export function sizeIn(message: unknown): Size | null {
  const { cols, rows } = (message ?? {}) as JsonObject;
  const fits = (side: unknown): side is number =>
    Number.isInteger(side) && Number(side) > 0 && Number(side) < MAX_SIDE;
  return fits(cols) && fits(rows) ? { cols, rows } : null;
}

/** The keeper's end of a view or of `paneward attach`. Writing to it never waits. */
export class Viewer {
  readonly socket: Socket;
  size: Size | null;
  shown: Shown | null = null;
  #behind = false;
  #stretch = { untilMs: 0, bytes: 0 };
  /** What to show on catching up, once the worker has ended. */
  #parting: Buffer | null = null;

  constructor(socket: Socket, size: Size | null) {
    this.socket = socket;
    this.size = size;
    socket.once("close", () => this.shown?.viewerLeft(this));
  }

  receive(message: JsonObject): void {
    if (message.op === "keys" && typeof message.base64 === "string") {
      this.shown?.keys(Buffer.from(message.base64, "base64"));
    }
    const size = message.op === "size" ? sizeIn(message) : null;
    if (!size) return;
    this.size = size;
    this.shown?.resize(size);
  }

  write(bytes: Buffer | string): void {
    if (this.#behind || !this.socket.writable) return;
    // A copy, because the reader reuses its buffer.
    const drained = this.socket.write(Buffer.from(bytes));
    const nowMs = performance.now();
    if (nowMs > this.#stretch.untilMs) this.#stretch = { untilMs: nowMs + STRETCH_MS, bytes: 0 };
    this.#stretch.bytes += bytes.length;
    if (this.socket.writableLength <= MAX_BEHIND_BYTES && this.#stretch.bytes <= FLOOD_BYTES) return;
    this.#behind = true;
    const rest = (): void => void setTimeout(() => this.#catchUp(), REST_MS);
    if (drained) rest();
    else this.socket.once("drain", rest);
  }

  #catchUp(): void {
    if (!this.#behind) return;
    this.#stretch.bytes = 0;
    const screen = this.shown?.replay() ?? this.#parting;
    this.#behind = false;
    this.#parting = null;
    this.write("\x18\x1b[0m\r\n[paneward: skipping ahead; the log has everything]\r\n");
    if (screen) this.write(screen);
  }

  /** Stops showing the worker, with some last words. `last` also ends the connection. */
  part(words: string, last: boolean): void {
    const missed = this.#behind ? this.shown?.replay() : undefined;
    this.shown = null;
    const bytes = Buffer.concat([missed ?? Buffer.alloc(0), Buffer.from(words)]);
    if (last) this.socket.end(bytes);
    else if (this.#behind) this.#parting = bytes;
    else this.write(bytes);
    // The flood is over, and the next task may be about to print.
    if (!last && !this.socket.writableNeedDrain) this.#catchUp();
  }

  /** Ends the connection, however far behind it is, with the last screen and then `words`. */
  end(words: string, onSent: () => void): void {
    this.socket.end(Buffer.concat([this.#parting ?? Buffer.alloc(0), Buffer.from(words)]), onSent);
  }
}
