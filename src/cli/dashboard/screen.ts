import type { Paint } from "../render/style.js";
import { dieBy, isInForeground, restoreOnExit } from "../terminal.js";
import { createKeyReader, type Key } from "./keys.js";
import { clip, type Line } from "./text.js";

const ALTERNATE_SCREEN = "\x1b[?1049h";
const NORMAL_SCREEN = "\x1b[?1049l";
const CLEAR = "\x1b[H\x1b[2J";
/**
 * Hides the cursor, marks pastes, and turns wrapping off. Without wrapping, a terminal that disagrees with us about a
 * character's width spoils only one line.
 */
const OWN_MODES = "\x1b[?25l\x1b[?2004h\x1b[?7l";
const USUAL_MODES = "\x1b[0m\x1b[?25h\x1b[?2004l\x1b[?7h";

const PUSH_TITLE = "\x1b[22;2t";
const POP_TITLE = "\x1b[23;2t";

export interface ScreenHost {
  /** The title to set. Null unless the terminal is known to keep a stack of titles. */
  title: string | null;
  onKey(key: Key): void;
  /** Called when the screen has been cleared or resized. */
  redraw(): void;
}

/** Takes over the terminal, draws on it, and gives it back. Only lines that have changed are written. */
export class Screen {
  readonly #paint: Paint;
  readonly #host: ScreenHost;
  readonly #readKeys = createKeyReader();
  readonly #stopGuarding: () => void;
  #state: "ours" | "lent" | "returned" = "returned";
  #closed = false;
  #shown: string[] = [];

  constructor(paint: Paint, host: ScreenHost) {
    this.#paint = paint;
    this.#host = host;
    this.#stopGuarding = restoreOnExit(() => this.#giveBack());
    process.stdin.on("end", this.#onHangUp).on("error", this.#onHangUp);
    process.stdout.on("resize", this.repaint);
    process.on("SIGCONT", this.#onContinue);
    this.#take();
  }

  get size(): { width: number; height: number } {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  readonly #onData = (bytes: Buffer): void => {
    for (const key of this.#readKeys(bytes)) if (this.#state === "ours") this.#host.onKey(key);
  };

  readonly #onHangUp = (): void => {
    this.#state = "returned";
    dieBy("SIGHUP");
  };

  readonly #onContinue = (): void => {
    if (this.#state !== "returned" || !isInForeground()) return;
    this.#take();
    this.#host.redraw();
  };

  #take(): void {
    this.#state = "ours";
    this.#shown = [];
    process.stdin.setRawMode(true).on("data", this.#onData).resume();
    const { title } = this.#host;
    process.stdout.write(
      ALTERNATE_SCREEN + OWN_MODES + CLEAR + (title ? `${PUSH_TITLE}\x1b]2;${title}\x07` : ""),
    );
  }

  #releaseKeys(): void {
    process.stdin.off("data", this.#onData).pause().setRawMode(false);
  }

  #giveBack(): void {
    if (this.#state === "returned") return;
    this.#state = "returned";
    this.#releaseKeys();
    process.stdout.write(USUAL_MODES + NORMAL_SCREEN + (this.#host.title ? POP_TITLE : ""));
  }

  draw(lines: Line[]): void {
    if (this.#state !== "ours") return;
    const { width, height } = this.size;
    let changes = "";
    for (let row = 0; row < height; row++) {
      const text = clip(lines[row] ?? [], width)
        .map(([plain, ...tones]) => tones.reduce((painted, tone) => this.#paint(tone, painted), plain))
        .join("")
        .trimEnd();
      if (text !== (this.#shown[row] ?? "")) changes += `\x1b[${row + 1}H\x1b[2K${text}`;
      this.#shown[row] = text;
    }
    // Terminals that know these marks show the changes all at once.
    if (changes) process.stdout.write(`\x1b[?2026h${changes}\x1b[?2026l`);
  }

  readonly repaint = (): void => {
    if (this.#state !== "ours") return;
    this.#shown = [];
    process.stdout.write(CLEAR);
    this.#host.redraw();
  };

  /** Lets something else have the keys and the alternate screen for a while. */
  async lend<T>(use: () => Promise<T>): Promise<T> {
    this.#state = "lent";
    this.#releaseKeys();
    process.stdout.write(USUAL_MODES + CLEAR);
    try {
      return await use();
    } finally {
      // The borrower may have left the normal or the alternate screen on. Switching to the normal screen first restores
      // that screen's cursor.
      this.#giveBack();
      if (!this.#closed) this.#take();
    }
  }

  /** Handles Ctrl-Z, which a terminal in raw mode does not act on by itself. */
  suspend(): void {
    this.#giveBack();
    process.kill(0, "SIGTSTP");
    // Without a shell's job control, SIGTSTP is dropped and no SIGCONT follows. So the screen is taken back here.
    this.#onContinue();
  }

  close(): void {
    this.#closed = true;
    this.#giveBack();
    this.#stopGuarding();
    process.stdin.off("end", this.#onHangUp).off("error", this.#onHangUp);
    process.stdout.off("resize", this.repaint);
    process.off("SIGCONT", this.#onContinue);
  }
}
