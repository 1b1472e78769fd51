import { clearScreenDown, createInterface, cursorTo, type Interface, moveCursor } from "node:readline";

/** A line to type in, which stays below all that is printed. */
export class InputLine {
  readonly lines: Interface = createInterface({ input: process.stdin, output: process.stdout, prompt: "" });
  #label = "";
  /** The last line of the output, while it is not whole. It is drawn as part of the prompt. */
  #unfinished = "";
  #isClosed = false;

  constructor() {
    this.lines.once("close", () => {
      this.#erase();
      this.#isClosed = true;
    });
  }

  #erase(): number {
    const { rows } = this.lines.getCursorPos();
    moveCursor(process.stdout, 0, -rows);
    cursorTo(process.stdout, 0);
    clearScreenDown(process.stdout);
    return rows;
  }

  #draw(above: string): void {
    if (this.#isClosed) return void process.stdout.write(above);
    // readline goes up by as many rows as it last drew.
    const rows = this.#erase();
    process.stdout.write(above + "\n".repeat(rows));
    this.lines.setPrompt(`${this.#unfinished && `${this.#unfinished}\n`}${this.#label}`);
    this.lines.prompt(true);
  }

  setLabel(label: string): void {
    this.#label = label;
    this.#draw("");
  }

  /** Takes the line that was just entered off the screen. */
  retract(entered: string): void {
    if (this.#isClosed) return;
    this.lines.setPrompt(this.lines.getPrompt() + entered);
    moveCursor(process.stdout, 0, -1 - this.lines.getCursorPos().rows);
    this.lines.setPrompt("");
    this.#draw("");
  }

  write(text: string): void {
    const all = this.#unfinished + text;
    let cut = all.lastIndexOf("\n") + 1;
    let whole = all.slice(0, cut);
    // A long paragraph is let go of row by row, so that little has to be drawn again.
    for (const width = process.stdout.columns || 80; all.length - cut > width; ) {
      const row = all.slice(cut, cut + width);
      const length = row.lastIndexOf(" ") + 1 || width;
      whole += `${row.slice(0, length)}\n`;
      cut += length;
    }
    this.#unfinished = all.slice(cut);
    this.#draw(whole);
  }

  /** Prints whole lines, after ending any unfinished one. */
  print(text: string): void {
    const above = `${this.#unfinished ? `${this.#unfinished}\n` : ""}${text && `${text}\n`}`;
    this.#unfinished = "";
    this.#draw(above);
  }
}
