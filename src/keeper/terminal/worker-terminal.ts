import type { Size } from "../../os/terminal.js";
import type { Pty } from "../pty.js";
import type { Bytes } from "../terminal-codes.js";
import { type Answer, answersTo, QUERIES } from "./queries.js";
import { type EmulatorFactory, Screen } from "./screen.js";
import { ScreenFile } from "./screen-file.js";
import { WholeSequences } from "./whole-sequences.js";

/** Every cell takes memory. No real terminal is larger. */
const LARGEST = { cols: 1000, rows: 500 };
const MOST_OWED_ANSWERS = 1024;

export interface TerminalOptions {
  size: Size;
  screenFile: string;
  createEmulator: EmulatorFactory;
  pty(): Pty | null;
}

/** The people at a terminal. */
export interface Onlookers {
  show(output: Bytes): void;
  /** Calls `settle` once, with the reply of one viewer's terminal or with nothing. */
  ask(query: Bytes, settle: (reply: Bytes) => void): void;
}

function bounded({ cols, rows }: Size): Size {
  return { cols: Math.min(Math.max(cols, 2), LARGEST.cols), rows: Math.min(rows, LARGEST.rows) };
}

/** The terminal that a worker talks to. It keeps the screen, and answers queries instead of showing them to viewers. */
export class WorkerTerminal {
  readonly screen: Screen;
  readonly file: ScreenFile;
  readonly #pty: () => Pty | null;
  readonly #output = new WholeSequences();
  /** The answers that are still to be sent. Programs rely on their order, so each answer waits for those before it. */
  readonly #owed: { text: Bytes | null }[] = [];

  constructor({ size, screenFile, createEmulator, pty }: TerminalOptions) {
    this.screen = new Screen(bounded(size), createEmulator);
    this.file = new ScreenFile(screenFile, this.screen);
    this.#pty = pty;
  }

  print(bytes: Bytes, onlookers: Onlookers): void {
    const whole = this.#output.push(bytes);
    (whole.includes("\x1b") ? whole.split(QUERIES) : [whole]).forEach((part, index) => {
      if (index % 2 === 1) {
        for (const answer of answersTo(part, this.screen)) this.#owe(answer, onlookers);
      } else if (part !== "") {
        this.screen.write(part);
        this.file.noteOutput(part);
        onlookers.show(part);
      }
    });
  }

  #owe({ text, ask }: Answer, onlookers: Onlookers): void {
    if (this.#owed.length >= MOST_OWED_ANSWERS) return;
    const owed: { text: Bytes | null } = { text: null };
    const settle = (reply: Bytes): void => {
      owed.text = reply || text;
      while (typeof this.#owed[0]?.text === "string")
        this.#pty()?.answer(Buffer.from(this.#owed.shift()?.text ?? "", "latin1"));
    };
    this.#owed.push(owed);
    if (ask) onlookers.ask(ask, settle);
    else settle("");
  }

  resize(wanted: Size): void {
    const size = bounded(wanted);
    if (size.cols === this.screen.size.cols && size.rows === this.screen.size.rows) return;
    this.screen.resize(size);
    this.#pty()?.resize(size);
  }
}
