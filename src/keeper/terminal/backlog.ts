import { wakeOptimiser } from "../../os/optimiser.js";
import { type Bytes, MOVES } from "../terminal-codes.js";

const CAPACITY_BYTES = 512 * 1024;
const KEPT_BYTES = CAPACITY_BYTES / 2;
/** How long the emulator may work on a flood at once, and its share of a core from then on. */
const BURST_CPU_MS = 250;
const CPU_SHARE = 0.1;
/** Less than this is not worth waking V8's optimiser for, which makes the emulator several times as fast. */
const HEAVY_BYTES = 32 * 1024;
const [LINE_FEED, ESCAPE] = [0x0a, 0x1b];

/** Sequences whose effect lasts even when the text around them is left out: modes, regions, resets and clears. */
const LASTING = /\x1b(?:\[\??[\d;]{0,32}[hlr]|\[[23]J|\[!p|[()][0B]|c)/g;
const COLOUR = /\x1b\[[\d;:]*m/g;
const MOST_LASTING = 256;

function lastingIn(skipped: Buffer): Bytes {
  if (!skipped.includes(ESCAPE)) return "";
  const text = skipped.toString("latin1");
  const latestFirst = [...new Set(text.match(LASTING)?.reverse())].slice(0, MOST_LASTING);
  const colours = text.slice(Math.max(0, text.lastIndexOf("\x1b") - 256)).match(COLOUR) ?? [];
  return [...latestFirst.reverse(), ...colours].join("");
}

export interface BacklogHost {
  /** How many rows the emulator holds, with its scrollback. */
  depth(): number;
  emulate(bytes: Buffer): void;
}

/**
 * Output that the emulator has not been given yet. Emulating is far slower than printing, so it is put off
 * until the screen is asked for, and most of a flood is left out.
 */
export class Backlog {
  readonly #host: BacklogHost;
  #buffer: Buffer | null = null;
  #length = 0;
  /** The output before this offset may move the cursor about. */
  #movesUntil = 0;
  #allowance = { leftMs: BURST_CPU_MS, atMs: 0 };

  constructor(host: BacklogHost) {
    this.#host = host;
  }

  add(output: Bytes): void {
    this.#buffer ??= Buffer.allocUnsafe(CAPACITY_BYTES);
    const moves = output.includes("\x1b") && MOVES.test(output);
    for (let from = 0; from < output.length; ) {
      if (this.#length === CAPACITY_BYTES) this.#makeRoom(this.#buffer);
      const written = this.#buffer.write(output.slice(from), this.#length, "latin1");
      this.#length += written;
      from += written;
      if (moves) this.#movesUntil = this.#length;
    }
  }

  flush(): void {
    if (!this.#buffer || this.#length === 0) return;
    this.#skipScrolledOut(this.#buffer);
    this.#emulate(this.#buffer, this.#length);
  }

  #makeRoom(buffer: Buffer): void {
    this.#skipScrolledOut(buffer);
    const excess = this.#length - KEPT_BYTES;
    if (excess <= 0) return;
    if (this.#charge(0) > 0) this.#emulate(buffer, this.#boundaryFrom(buffer, excess));
    else this.#skip(buffer, this.#boundaryFrom(buffer, excess));
  }

  /** The start of the next sequence if one is near, else of the next character. */
  #boundaryFrom(buffer: Buffer, start: number): number {
    const near = buffer.subarray(start, Math.min(this.#length, start + 4096));
    const sequence = near.indexOf(ESCAPE);
    const offset = sequence === -1 ? near.findIndex((byte) => (byte & 0xc0) !== 0x80) : sequence;
    return start + Math.max(0, offset);
  }

  /**
   * Deducts `cpuMs` from the emulator's allowance of CPU time, and returns what is left. That may be a little below
   * zero.
   */
  #charge(cpuMs: number): number {
    const atMs = performance.now();
    const earnedMs = (atMs - this.#allowance.atMs) * CPU_SHARE;
    const leftMs = Math.max(-BURST_CPU_MS, Math.min(BURST_CPU_MS, this.#allowance.leftMs + earnedMs) - cpuMs);
    this.#allowance = { leftMs, atMs };
    return leftMs;
  }

  /**
   * Skips the lines that later lines would push out of the scrollback. They would leave no trace, so nothing is lost.
   */
  #skipScrolledOut(buffer: Buffer): void {
    if (this.#movesUntil > 0) return;
    let start = this.#length;
    for (let lines = this.#host.depth(); lines >= 0 && start > 0; lines--)
      start = buffer.lastIndexOf(LINE_FEED, start - 1);
    if (start > 0) this.#skip(buffer, start);
  }

  #skip(buffer: Buffer, count: number): void {
    const lasting = lastingIn(buffer.subarray(0, count));
    if (lasting) this.#host.emulate(Buffer.from(lasting, "latin1"));
    this.#remove(buffer, count);
  }

  #emulate(buffer: Buffer, count: number): void {
    if (count >= HEAVY_BYTES) wakeOptimiser();
    const before = process.cpuUsage();
    this.#host.emulate(buffer.subarray(0, count));
    this.#charge(process.cpuUsage(before).user / 1000);
    this.#remove(buffer, count);
  }

  #remove(buffer: Buffer, count: number): void {
    buffer.copyWithin(0, count, this.#length);
    this.#length -= count;
    this.#movesUntil = Math.max(0, this.#movesUntil - count);
  }
}
