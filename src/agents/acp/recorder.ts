import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { type Entry, START_RECORD } from "./entries.js";

/** Where the conversation is shown as it happens. */
export interface Display {
  show(entry: Entry): void;
  /** A piece of the text that a later entry has whole. */
  stream?(text: string): void;
}

/** Writes the conversation's record. The model's words are gathered until something else happens. */
export class Recorder {
  file: string;
  /** Set while it records what the person has seen elsewhere. */
  isQuiet = false;
  readonly #display: Display;
  #text = "";

  constructor(attemptDir: string, display: Display) {
    this.file = join(attemptDir, START_RECORD);
    this.#display = display;
  }

  /** Puts an entry on record without showing it. */
  keep(entry: Entry, file: string = this.file): void {
    appendFileSync(file, `${JSON.stringify({ ...entry, timestamp: new Date().toISOString() })}\n`, {
      mode: 0o600,
    });
  }

  add(entry: Entry): void {
    this.flush();
    this.keep(entry);
    if (!this.isQuiet) this.#display.show(entry);
  }

  say(text: string): void {
    this.#text += text;
    if (!this.isQuiet) this.#display.stream?.(text);
  }

  flush(): void {
    const text = this.#text;
    this.#text = "";
    if (text !== "") this.add({ type: "text", text });
  }
}
