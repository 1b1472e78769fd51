import { harmlessLine } from "../../core/plain-text.js";
import { charactersOf, widthOf } from "../render/width.js";
import type { Key } from "./keys.js";
import { clip, hints, type Line, lineWidth, spread } from "./text.js";

/** A page or a prompt that receives all keys until it closes. Escape and Ctrl-C close any dialog. */
export interface Dialog {
  /** The lines to show in place of the task list. */
  body?(width: number, height: number): Line[];
  footer(width: number): Line;
  /** Returns true to close the dialog. */
  onKey(key: Key): boolean;
}

/** Any key but `y` is a no. */
export function confirmation(question: string, onYes: () => void): Dialog {
  const keys = hints([
    ["y", "yes"],
    ["n", "no"],
  ]);
  return {
    footer: (width) => [
      ...clip([[question, "yellow", "bold"]], width - lineWidth(keys) - 2),
      ["  "],
      ...keys,
    ],
    onKey({ name }) {
      if (name === "y") onYes();
      return true;
    },
  };
}

const LABEL_SHARE = 0.6;

/** One line of typing. */
export class TextPrompt implements Dialog {
  readonly #label: string;
  readonly #onEnter: (text: string) => void;
  readonly #optional: boolean;
  #before: string[] = [];
  #after: string[] = [];

  constructor(label: string, onEnter: (text: string) => void, { optional = false, draft = "" } = {}) {
    this.#before = charactersOf(draft);
    this.#label = label;
    this.#onEnter = onEnter;
    this.#optional = optional;
  }

  footer(width: number): Line {
    const words = clip([[this.#label, "yellow", "bold"]], Math.floor(width * LABEL_SHARE));
    const label: Line = [...words, [": ", "yellow", "bold"]];
    const keys = hints([
      ["enter", "send"],
      ["esc", "back"],
    ]);
    const empty = this.#before.length + this.#after.length === 0;
    let room = width - lineWidth(label) - 3;
    const firstHidden = this.#before.findLastIndex((character) => {
      room -= widthOf(harmlessLine(character));
      return room < 0;
    });
    const typed: Line = [
      ...label,
      [this.#before.slice(firstHidden + 1).join("")],
      ["▏", "bold"],
      [this.#after.join("")],
    ];
    return empty ? spread(typed, keys, width) : typed;
  }

  #moveCursor(to: number): void {
    const all = [...this.#before, ...this.#after];
    this.#before = all.slice(0, Math.max(0, to));
    this.#after = all.slice(this.#before.length);
  }

  onKey({ name, text }: Key): boolean {
    const at = this.#before.length;
    if (name === "enter") {
      const typed = [...this.#before, ...this.#after].join("").trim();
      if (typed === "" && !this.#optional) return false;
      this.#onEnter(typed);
      return true;
    }
    const target = { left: at - 1, right: at + 1, home: 0, end: at + this.#after.length }[name];
    if (target !== undefined) this.#moveCursor(target);
    else if (name === "backspace") this.#before.pop();
    else if (name === "delete") this.#after.shift();
    else if (name === "ctrl-u") this.#before = [];
    else if (name === "ctrl-w")
      this.#before = charactersOf(this.#before.join("").trimEnd().replace(/\S+$/, ""));
    else this.#before = this.#before.concat(charactersOf(text));
    return false;
  }
}
