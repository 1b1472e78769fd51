import { Unicode11Addon } from "@xterm/addon-unicode11";
import { type IBuffer, type IBufferLine, Terminal } from "@xterm/headless";
import type { Size } from "../../os/terminal.js";
import { paintCells, paintRows, type Style, styleOf } from "./paint.js";

// A bundle of its own, which the keeper loads when it first needs a screen.

/** What the library's public interface lacks: parsing at once, the pen, and the saved cursor. */
interface Internals {
  _inputHandler: { parse(bytes: Uint8Array): void; _curAttrData: Style };
  buffer: { savedX: number; savedY: number; savedCurAttrData: Style; scrollTop: number };
  registerCsiHandler(id: { final: string }, handle: (given: { params: Int32Array }) => boolean): void;
}

/** The rows that a viewer of another size has room for, and the sequence that places its cursor. */
export interface Frame {
  rows: string[];
  cursor: string;
}

const at = (row: number, column: number): string => `\x1b[${row + 1};${column + 1}H`;

/** The cells of one terminal. Its methods return text, together with the sequences that draw the text. */
export class Emulator {
  readonly #terminal: Terminal;
  readonly #core: Internals;
  #answers = "";

  constructor(size: Size, scrollback: number) {
    this.#terminal = new Terminal({
      ...size,
      scrollback,
      allowProposedApi: true,
      logLevel: "off",
      reflowCursorLine: true,
    });
    this.#core = (this.#terminal as unknown as { _core: Internals })._core;
    this.#terminal.loadAddon(new Unicode11Addon());
    this.#terminal.unicode.activeVersion = "11";
    this.#terminal.onData((answer) => {
      this.#answers += answer;
    });
    // Links are ignored: they are never painted, and the library would keep each link in a table.
    this.#terminal.parser.registerOscHandler(8, () => true);
    this.#guardCounts();
  }

  #guardCounts(): void {
    const terminal = this.#terminal;
    const amend = (final: string, change: (count: number) => number): void =>
      this.#core.registerCsiHandler({ final }, ({ params }) => {
        params[0] = change(params[0] ?? 0);
        return false;
      });
    // The library repeats these commands as often as their count says, which can be two billion times.
    for (const final of "LMST") amend(final, (count) => Math.min(count, terminal.rows));
    for (const final of "IZb") amend(final, (count) => Math.min(count, terminal.cols));
    // The library throws when it erases up to the very last cell, so the whole screen is erased instead.
    amend("J", (part) => {
      const { cursorX, cursorY } = terminal.buffer.active;
      return part === 1 && cursorX >= terminal.cols - 1 && cursorY === terminal.rows - 1 ? 2 : part;
    });
  }

  /** Gives the answers to any queries in the bytes. */
  write(bytes: Uint8Array): string {
    this.#answers = "";
    this.#core._inputHandler.parse(bytes);
    return this.#answers;
  }

  resize({ cols, rows }: Size): void {
    this.#terminal.resize(cols, rows);
  }

  get hasScrollback(): boolean {
    return this.#terminal.buffer.normal.baseY > 0;
  }

  #lastUsedRow(buffer: IBuffer): number {
    let row = buffer.length - 1;
    const isBlank = (): boolean =>
      paintCells(buffer.getLine(row) as IBufferLine, 0, this.#terminal.cols) === "";
    while (row > buffer.baseY + buffer.cursorY && isBlank()) row--;
    return row;
  }

  /** Paints a screen from the cursor down, and leaves the cursor where that screen has it. */
  paint(which: "normal" | "alternate", withScrollback: boolean): string {
    const { cols } = this.#terminal;
    const buffer = this.#terminal.buffer[which];
    const first = withScrollback ? 0 : buffer.baseY;
    // With scrollback, blank last rows are painted too, since only a full screen pushes all scrollback out of sight.
    const last = first < buffer.baseY ? buffer.length - 1 : this.#lastUsedRow(buffer);
    const up = last - buffer.baseY - buffer.cursorY;
    const rows = paintRows(buffer, first, last, cols);
    const cursorLine = buffer.getLine(last) as IBufferLine;
    const isThere =
      up === 0 && paintCells(cursorLine, 0, cols) === paintCells(cursorLine, 0, buffer.cursorX, true);
    return isThere ? rows : `${rows}${up > 0 ? `\x1b[${up}A` : ""}\x1b[${buffer.cursorX + 1}G`;
  }

  /** Saves the cursor where the worker last saved it. */
  savedCursor(): string {
    const { savedX, savedY, savedCurAttrData } = this.#core.buffer;
    const row = Math.max(0, savedY - this.#terminal.buffer.active.baseY);
    return `${at(row, savedX)}${styleOf(savedCurAttrData)}\x1b7\x1b[0m`;
  }

  /** Puts the cursor in its place, in a terminal that has the worker's scrolling region. */
  cursor(): string {
    const { cols, modes, buffer } = this.#terminal;
    const { cursorX, cursorY, baseY } = buffer.active;
    const row = cursorY - (modes.originMode ? this.#core.buffer.scrollTop : 0);
    if (cursorX < cols) return at(row, cursorX);
    // Only printing in the last column leaves the cursor about to wrap.
    const line = buffer.active.getLine(baseY + cursorY) as IBufferLine;
    const column = cols - (line.getCell(cols - 1)?.getWidth() === 0 ? 2 : 1);
    return at(row, column) + paintCells(line, column, cols, true);
  }

  /** The colours and style of the next character. */
  style(): string {
    return styleOf(this.#core._inputHandler._curAttrData);
  }

  /**
   * The rows for a viewer of the given size. A shorter viewer gets the last rows that are in use. With `followsCursor`,
   * it gets the rows from the cursor down if the cursor is above those.
   */
  frame({ cols, rows }: Size, followsCursor: boolean): Frame {
    const buffer = this.#terminal.buffer.active;
    const lowest = Math.max(0, this.#lastUsedRow(buffer) - buffer.baseY - rows + 1);
    const top = followsCursor ? Math.min(lowest, buffer.cursorY) : lowest;
    return {
      rows: Array.from({ length: rows }, (_, row) => {
        const line = top + row < this.#terminal.rows ? buffer.getLine(buffer.baseY + top + row) : undefined;
        return `${at(row, 0)}\x1b[K${line ? paintCells(line, 0, cols) : ""}`;
      }),
      cursor: at(Math.max(0, buffer.cursorY - top), Math.min(buffer.cursorX, cols - 1)),
    };
  }

  /** The last lines of the screen in use and of its scrollback, as plain text. A wrapped line counts as one. */
  lines(count: number): string[] {
    const buffer = this.#terminal.buffer.active;
    const lines: string[] = [];
    let rest = "";
    for (let row = buffer.length - 1; row >= 0 && lines.length < count; row--) {
      const line = buffer.getLine(row) as IBufferLine;
      rest = line.translateToString(true, 0, this.#terminal.cols) + rest;
      // Wrapped rows are joined only on the normal screen. A full-screen program lets unrelated rows wrap.
      if (line.isWrapped && row > 0 && buffer.type === "normal") continue;
      if (rest.trim() !== "") lines.push(rest.trimEnd());
      rest = "";
    }
    return lines.reverse();
  }
}
