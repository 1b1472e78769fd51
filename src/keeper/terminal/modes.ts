import { type Bytes, MOVES, PLAIN_PEN } from "../terminal-codes.js";
import { KeyboardFlags } from "./keyboard-flags.js";

/** Room for a whole palette, and every mode that exists. */
const MOST_SETTINGS = 512;

const SETTINGS =
  /\x1b(?:\[([?>=<]?)([\d;]{0,64})([hlru]| q|!p)|\[>(4;?\d?)?m|([=>c]|[()][0-~])|\](0|2|4|1[0-2]|104|11[0-2])(?:;([^\x07\x1b]{0,4096}))?(?:\x07|\x1b\\))/g;

const ALTERNATE_SCREENS = [47, 1047, 1049];
const MOUSE_TRACKING = [9, 1000, 1002, 1003];
const ON_AT_FIRST = [7, 25];
/**
 * These modes are one-off actions with nothing to restore, such as a change of width, a saved cursor or a held-back
 * frame.
 */
const PASSING = [2, 3, 1048, 2026];
/** The settings that change where and how text lands, in the order in which they are put on. */
const PEN = ["?69", "region", "?6", "?7", "4", "(", ")", "shift"];

interface Setting {
  on: Bytes;
  off: Bytes;
}

/**
 * Tracks the modes that output has switched on in a terminal, and makes the bytes that change one set of modes to
 * another.
 */
export class Modes {
  /** Whether the cursor has been sent about on the normal screen. */
  hasMoved = false;
  readonly #settings = new Map<string, Setting>();
  #normalKeys = new KeyboardFlags();
  #alternate: { mode: number; keys: KeyboardFlags } | null = null;

  get isAlternate(): boolean {
    return this.#alternate !== null;
  }

  get keyboard(): KeyboardFlags {
    return this.#alternate?.keys ?? this.#normalKeys;
  }

  /** The sequence that made a setting, such as `?25` or `]11`. Undefined if the setting has its initial value. */
  settingOf(name: string): Bytes | undefined {
    return this.#settings.get(name)?.on;
  }

  /** Takes in output, which must not end in the middle of a sequence. */
  see(output: Bytes): void {
    let from = 0;
    const noteMoves = (to: number): void => {
      this.hasMoved ||= !this.#alternate && MOVES.test(output.slice(from, to));
    };
    for (const match of output.includes("\x1b") ? output.matchAll(SETTINGS) : []) {
      const [sequence, prefix = "", numbers = "", final, otherKeys = "", short, code, text = ""] = match;
      noteMoves(match.index);
      from = match.index + (final === "r" || final === "u" || short ? 0 : sequence.length);
      if (final) this.#control(sequence, prefix, numbers.split(";").map(Number), final);
      else if (short) this.#escape(sequence, short);
      else if (code) this.#command(Number(code), text);
      else this.#set("otherKeys", /[12]$/.test(otherKeys) ? sequence : null, "\x1b[>4;0m");
    }
    if (!this.hasMoved) noteMoves(output.length);
    if (this.#settings.has("shift") ? output.includes("\x0f") : output.includes("\x0e"))
      this.#set("shift", output.lastIndexOf("\x0e") > output.lastIndexOf("\x0f") ? "\x0e" : null, "\x0f");
  }

  /** A terminal forgets its scrolling region when its size changes. */
  resized(): void {
    this.#settings.delete("region");
  }

  #set(name: string, on: Bytes | null, off: Bytes): void {
    this.#settings.delete(name);
    if (on !== null && this.#settings.size < MOST_SETTINGS) this.#settings.set(name, { on, off });
  }

  #control(sequence: Bytes, prefix: string, numbers: number[], final: string): void {
    if (final === "h" || final === "l") {
      for (const mode of numbers) this.#switch(prefix, mode, final === "h");
    } else if (final === "u") {
      if (/[<=>]/.test(prefix)) this.keyboard.apply(prefix, numbers);
    } else if (final === "!p") {
      for (const name of [...PEN, "?1", "?25", "keypad"]) this.#settings.delete(name);
    } else if (prefix === "") {
      const on = numbers.some(Boolean) ? sequence : null;
      if (final === "r") this.#set("region", on, "\x1b7\x1b[r\x1b8");
      else this.#set("cursor", on, "\x1b[0 q");
    }
  }

  #switch(prefix: string, mode: number, isOn: boolean): void {
    const put = (name: string, isOnAtFirst = false): void => {
      const to = (on: boolean): Bytes => `\x1b[${prefix}${mode}${on ? "h" : "l"}`;
      this.#set(name, isOn === isOnAtFirst ? null : to(isOn), to(isOnAtFirst));
    };
    if (prefix !== "?") {
      if (prefix === "" && (mode === 4 || mode === 20)) put(String(mode));
    } else if (ALTERNATE_SCREENS.includes(mode)) {
      this.#alternate = isOn ? (this.#alternate ?? { mode, keys: new KeyboardFlags() }) : null;
    } else if (!PASSING.includes(mode)) {
      put(MOUSE_TRACKING.includes(mode) ? "mouse" : `?${mode}`, ON_AT_FIRST.includes(mode));
    }
  }

  #escape(sequence: Bytes, [first = "", set]: string): void {
    if (set) this.#set(first, set === "B" ? null : sequence, `\x1b${first}B`);
    else if (first !== "c") this.#set("keypad", first === "=" ? sequence : null, "\x1b>");
    else {
      for (const name of this.#settings.keys()) if (!name.startsWith("]")) this.#settings.delete(name);
      this.#normalKeys = new KeyboardFlags();
      this.#alternate = null;
    }
  }

  /** Tracks the title and the colours. The code that resets a colour is the code that sets it plus 100. */
  #command(code: number, text: string): void {
    const command = (body: string): Bytes => `\x1b]${body}\x07`;
    const parts = text.split(";");
    if (code <= 2) this.#set("]2", command(`2;${text}`), "");
    else if (code === 4) {
      for (const [, index, colour] of text.matchAll(/(\d+);([^;?]+)/g))
        this.#set(`]4;${index}`, command(`4;${index};${colour}`), command(`104;${index}`));
    } else if (code === 104) {
      for (const name of this.#settings.keys())
        if (name.startsWith("]4;") && (text === "" || parts.includes(name.slice(3))))
          this.#settings.delete(name);
    } else if (code > 100) this.#settings.delete(`]${code - 100}`);
    else if (text !== "?") this.#set(`]${code}`, command(`${code};${parts[0]}`), command(`${code + 100}`));
  }

  /**
   * The bytes that switch off the `PEN` settings and colours, so that text appears exactly where and as it is written.
   */
  liftPen(): Bytes {
    return PEN.map((name) => this.#settings.get(name)?.off ?? "").join("") + PLAIN_PEN;
  }

  /** The opposite of `liftPen`, colours aside. It may move the cursor. */
  pen(): Bytes {
    return PEN.map((name) => this.settingOf(name) ?? "").join("");
  }

  leaveAlternate(): Bytes {
    if (!this.#alternate) return "";
    return `${this.#alternate.keys.changeTo(new KeyboardFlags())}\x1b[?${this.#alternate.mode}l`;
  }

  #screenTo(target: Modes): Bytes {
    const [own, wanted] = [this.#alternate, target.#alternate];
    if (own && wanted) return own.keys.changeTo(wanted.keys);
    // Of the three alternate screen modes, only 1049 also restores the cursor. A viewer needs that when it leaves.
    const enter = wanted ? `\x1b[?1049h${new KeyboardFlags().changeTo(wanted.keys)}` : "";
    return this.leaveAlternate() + this.#normalKeys.changeTo(target.#normalKeys) + enter;
  }

  /** The bytes that change a terminal from these modes to those of `target`, except for the `PEN` settings. */
  changeTo(target: Modes): Bytes {
    const differing = (from: Modes, to: Modes): Setting[] =>
      [...from.#settings]
        .filter(([name, { on }]) => !PEN.includes(name) && to.settingOf(name) !== on)
        .map(([, setting]) => setting);
    return [
      this.#screenTo(target),
      ...differing(this, target).map(({ off }) => off),
      ...differing(target, this).map(({ on }) => on),
    ].join("");
  }

  /** Switches off all that is on. */
  undo(): Bytes {
    // The pen is lifted last. Lifting it may save the cursor, which would overwrite the saved cursor that leaving the
    // alternate screen restores.
    return PLAIN_PEN + this.changeTo(new Modes()) + this.liftPen();
  }
}
