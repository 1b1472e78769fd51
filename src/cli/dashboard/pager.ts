import { type Key, moved } from "./keys.js";
import { type Hint, hints, type Line, rule, spread } from "./text.js";

/** A title and lines that scroll under it. */
export class Pager {
  #top = 0;
  #page = 1;
  #count = 0;

  get atEnd(): boolean {
    return this.#top >= this.#count - this.#page;
  }

  /** With `follow`, a pager that is at its end stays there. */
  show(title: Line, lines: Line[], size: { width: number; height: number }, follow = false): Line[] {
    const wanted = follow && this.atEnd ? lines.length : this.#top;
    this.#page = Math.max(1, size.height - 1);
    this.#count = lines.length;
    this.#top = Math.max(0, Math.min(wanted, this.#count - this.#page));
    return [rule(title, size.width), ...lines.slice(this.#top, this.#top + this.#page)];
  }

  footer(keys: Hint[], width: number): Line {
    if (this.#count <= this.#page) return hints(keys);
    const range = `${this.#top + 1}-${this.#top + this.#page} of ${this.#count}`;
    return spread(hints([["↑↓", "scroll"], ...keys]), [[range, "dim"]], width);
  }

  scroll(key: Key): void {
    this.#top = moved(key, this.#top, this.#page, this.#count - this.#page) ?? this.#top;
  }
}
