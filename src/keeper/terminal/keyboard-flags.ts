import type { Bytes } from "../terminal-codes.js";

const DEEPEST = 16;

/** One screen's stack of flags in the kitty keyboard protocol. */
export class KeyboardFlags {
  /** The first entry is never popped. */
  #stack = [0];

  get current(): number {
    return this.#stack.at(-1) ?? 0;
  }

  /** `verb` is the sequence's first character: push, pop or set. */
  apply(verb: string, [value, how]: number[]): void {
    const flags = value ?? 0;
    if (verb === ">") {
      if (this.#stack.push(flags) > DEEPEST) this.#stack.splice(1, 1);
    } else if (verb === "<") {
      this.#stack = this.#stack.slice(0, -(value || 1));
      if (this.#stack.length === 0) this.#stack = [0];
    } else {
      const next = how === 2 ? this.current | flags : how === 3 ? this.current & ~flags : flags;
      this.#stack.splice(-1, 1, next);
    }
  }

  changeTo(target: KeyboardFlags): Bytes {
    if (this.#stack.join() === target.#stack.join()) return "";
    const [base, ...pushed] = target.#stack;
    return [
      this.#stack.length > 1 ? `\x1b[<${this.#stack.length - 1}u` : "",
      base === this.#stack[0] ? "" : `\x1b[=${base};1u`,
      ...pushed.map((flags) => `\x1b[>${flags}u`),
    ].join("");
  }
}
