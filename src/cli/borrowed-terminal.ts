import { Modes } from "../keeper/terminal/modes.js";
import { WholeSequences } from "../keeper/terminal/whole-sequences.js";
import { TO_LAST_ROW } from "../keeper/terminal-codes.js";

const [PUSH_TITLE, POP_TITLE] = ["\x1b[22;0t", "\x1b[23;0t"];
/**
 * A worker's pushes and pops of the title are dropped. A viewer may come or go between a push and its pop, and the
 * wrong title would then come back.
 */
const TITLE_STACK = /\x1b\[2[23][\d;]*t/g;

/** A person's terminal while a worker draws on it. Modes that the worker switches on are switched off afterwards. */
export class BorrowedTerminal {
  readonly #screen: NodeJS.WriteStream;
  readonly #modes = new Modes();
  readonly #output = new WholeSequences();

  constructor(screen: NodeJS.WriteStream) {
    this.#screen = screen;
    screen.write(PUSH_TITLE);
  }

  /** Gives what to write for the next bytes from the keeper. */
  admit(bytes: Buffer): Buffer {
    const whole = this.#output.push(bytes.toString("latin1")).replace(TITLE_STACK, "");
    this.#modes.see(whole);
    return Buffer.from(whole, "latin1");
  }

  giveBack(): void {
    // The cursor may be in the middle of a picture, which the next prompt would be mixed into.
    const below = this.#modes.hasMoved ? TO_LAST_ROW : "";
    this.#screen.write(this.#modes.undo() + below + POP_TITLE, "latin1");
  }
}
