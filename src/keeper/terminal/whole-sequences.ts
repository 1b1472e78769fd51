import type { Bytes } from "../terminal-codes.js";

/** Room for a large copy to the clipboard. A longer sequence goes on in pieces. */
const MOST_HELD_BYTES = 1024 * 1024;

const UNFINISHED_SEQUENCE = /^\x1b(?:\[[0-?]{0,256}[ -/]{0,4}|[ -/]{0,4}|[\]P_^X][^\x07\x18\x1a\x1b]*\x1b?)$/;
const UNFINISHED_CHARACTER = /[\xc2-\xf4]$|[\xe0-\xf4][\x80-\xbf]$|[\xf0-\xf4][\x80-\xbf]{2}$/;
const ENDS_STRING = /[\x07\x18\x1a\x1b]/;

function unfinishedEndOf(text: Bytes): Bytes {
  if (text.includes("\x1b")) {
    // The last byte may be the first half of a string's terminator.
    const tail = text.slice(text.lastIndexOf("\x1b", text.length - 2));
    if (UNFINISHED_SEQUENCE.test(tail)) return tail;
    if (text.endsWith("\x1b")) return "\x1b";
  }
  return UNFINISHED_CHARACTER.exec(text.slice(-3))?.[0] ?? "";
}

/** Cuts a stream anew, so that no piece ends inside an escape sequence or a character. */
export class WholeSequences {
  #held: Bytes = "";
  #isInString = false;

  push(bytes: Bytes): Bytes {
    const text = this.#held + bytes;
    this.#held = this.#isInString && !ENDS_STRING.test(bytes) ? text : unfinishedEndOf(text);
    if (this.#held.length > MOST_HELD_BYTES) this.#held = "";
    // Only a string sequence, such as an OSC, gets this long. Its held part need not be searched again for each piece.
    this.#isInString = this.#held.length > 512 && !bytes.endsWith("\x1b");
    return this.#held === text ? "" : text.slice(0, text.length - this.#held.length);
  }

  /** Gives up waiting for the rest. */
  flush(): Bytes {
    const held = this.#held;
    this.#held = "";
    this.#isInString = false;
    return held;
  }
}
