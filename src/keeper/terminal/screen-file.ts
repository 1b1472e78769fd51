import { rmSync } from "node:fs";
import { writeWhole } from "../../os/files.js";
import { type Bytes, EDITS } from "../terminal-codes.js";
import type { Screen } from "./screen.js";

const SAVE_AFTER_MS = 500;
const SAVED_LINES = 200;

/** Keeps the screen's text in a file, once the worker draws in a way that makes its log unreadable as lines. */
export class ScreenFile {
  readonly #path: string;
  readonly #screen: Screen;
  #isNeeded = false;
  #saved: string | null = null;
  #timer: NodeJS.Timeout | undefined;
  #lastPicture: string[] = [];

  constructor(path: string, screen: Screen) {
    this.#path = path;
    this.#screen = screen;
  }

  noteOutput(output: Bytes): void {
    this.#isNeeded ||=
      this.#screen.isLaidOut || ((output.includes("\x1b") || output.includes("\b")) && EDITS.test(output));
    if (this.#isNeeded) this.#timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  #lines(): string[] | null {
    return this.#screen.read((emulator) => emulator.lines(SAVED_LINES));
  }

  /** Remembers a full-screen program's picture as its last output, since the program clears it when told to end. */
  keepPicture(): void {
    if (this.#screen.modes.isAlternate) this.#lastPicture = this.#lines() ?? [];
  }

  save(): void {
    if (!this.#timer) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const lines = this.#lines();
    const picture = this.#screen.modes.isAlternate ? [] : this.#lastPicture;
    const text = lines && `${[...lines, ...picture].join("\n")}\n`;
    if (text === null || text === this.#saved) return;
    try {
      writeWhole(this.#path, text);
      this.#saved = text;
    } catch {
      // On a full disk the log is a better source than an old screen.
      this.#saved = null;
      this.#remove();
    }
  }

  #remove(): void {
    try {
      rmSync(this.#path, { force: true });
    } catch (error) {
      console.error(error);
    }
  }
}
