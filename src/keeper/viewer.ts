import type { Socket } from "node:net";
import type { JsonObject } from "../wire/lines.js";
import type { Size } from "./protocol.js";
import { Modes } from "./terminal/modes.js";
import { Questions } from "./terminal/questions.js";
import { type Bytes, holdsPress } from "./terminal-codes.js";

/** How far a viewer may fall behind before it skips ahead. */
const MAX_BEHIND_BYTES = 1024 * 1024;

const MAX_SIDE = 10_000;

/** What a viewer is showing. */
export interface Shown {
  keys(viewer: Viewer, keys: Bytes): void;
  resized(viewer: Viewer): void;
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
  /** The modes that have been switched on in the viewer's terminal. */
  readonly modes = new Modes();
  size: Size | null;
  shown: Shown | null = null;
  isPane = false;
  pressedAtMs = -Infinity;
  readonly #canReply: boolean;
  readonly #questions = new Questions(
    (query) => this.write(query),
    (keys) => {
      if (holdsPress(keys)) this.pressedAtMs = performance.now();
      this.shown?.keys(this, keys);
    },
  );
  #onDrained: (() => void) | null = null;

  /**
   * `canReply` means that the viewer reads its keys from the terminal that it writes to, so queries can be answered.
   */
  constructor(socket: Socket, size: Size | null, canReply: boolean) {
    this.socket = socket;
    this.size = size;
    this.#canReply = canReply;
    socket.on("drain", () => this.#drained()).once("close", () => this.shown?.viewerLeft(this));
  }

  get isBackedUp(): boolean {
    return this.socket.writableLength > MAX_BEHIND_BYTES;
  }

  receive(message: JsonObject): void {
    if (message.op === "keys" && typeof message.base64 === "string")
      this.#questions.receive(Buffer.from(message.base64, "base64").toString("latin1"));
    const size = message.op === "size" ? sizeIn(message) : null;
    if (!size) return;
    if (size.cols !== this.size?.cols || size.rows !== this.size.rows) this.modes.resized();
    this.size = size;
    this.shown?.resized(this);
  }

  write(bytes: Bytes): void {
    if (bytes === "" || !this.socket.writable) return;
    this.modes.see(bytes);
    this.socket.write(bytes, "latin1");
  }

  ask(query: Bytes, settle: (reply: Bytes) => void): void {
    if (this.#canReply && !this.isBackedUp) this.#questions.ask(query, settle);
    else settle("");
  }

  /** Calls back once the viewer has caught up. The returned function cancels that, and a later callback replaces it. */
  onceDrained(callback: (() => void) | null): () => void {
    this.#onDrained = callback;
    return () => {
      this.#onDrained = null;
    };
  }

  #drained(): void {
    const callback = this.#onDrained;
    this.#onDrained = null;
    callback?.();
  }

  /** Sends the last screen and then `words`, however far behind the viewer is, and ends the connection. */
  end(words: string): void {
    this.#drained();
    this.socket.end(words);
  }
}
