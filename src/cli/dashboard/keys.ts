import { StringDecoder } from "node:string_decoder";

/** `name` is the character itself or a word such as `up`. `text` is what it types, if anything. */
export interface Key {
  name: string;
  text: string;
}

const NAMES: Record<string, string> = {
  "\r": "enter",
  "\n": "enter",
  "\t": "tab",
  "\x1b": "escape",
  "\x7f": "backspace",
  "\b": "backspace",
  "\x03": "ctrl-c",
  "\x0c": "ctrl-l",
  "\x15": "ctrl-u",
  "\x17": "ctrl-w",
  "\x1a": "ctrl-z",
};

/** The names of keys, by the characters that follow `ESC [` or `ESC O`. */
const SEQUENCE_NAMES: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  "1~": "home",
  "7~": "home",
  "4~": "end",
  "8~": "end",
  "3~": "delete",
  "5~": "page-up",
  "6~": "page-down",
};

const PASTE_START = "\x1b[200~";
const PASTE_END = "\x1b[201~";
const TOKENS = /\x1b\[200~.*?\x1b\[201~|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[@-~]|./gsu;
const UNFINISHED = /\x1b(\[[0-?]*[ -/]*|O)$/;

function keyOf(token: string): Key {
  if (token.startsWith(PASTE_START))
    return {
      name: "paste",
      text: token.slice(PASTE_START.length, -PASTE_END.length).replace(/\r\n?/g, "\n"),
    };
  if (token.length > 2) return { name: SEQUENCE_NAMES[token.slice(2)] ?? "unknown", text: "" };
  return /\p{Cc}/u.test(token) ? { name: NAMES[token] ?? "unknown", text: "" } : { name: token, text: token };
}

/**
 * Returns a function that turns a terminal's bytes into keys. A paste counts as one key, so that its letters are not
 * taken for commands.
 */
export function createKeyReader(): (bytes: Buffer) => Key[] {
  const decoder = new StringDecoder();
  let held = "";
  return (bytes) => {
    const all = held + decoder.write(bytes);
    // The first start that has no end, since the pasted text may hold another.
    const paste = all.indexOf(PASTE_START, all.lastIndexOf(PASTE_END) + 1);
    const open = paste === -1 ? all.search(UNFINISHED) : paste;
    held = open === -1 ? "" : all.slice(open);
    return (all.slice(0, all.length - held.length).match(TOKENS) ?? []).map(keyOf);
  };
}

/** The position in a list after a key is pressed, or null if the key is not a movement key. */
export function moved({ name }: Key, from: number, page: number, last: number): number | null {
  const targets: Record<string, number> = {
    up: from - 1,
    k: from - 1,
    down: from + 1,
    j: from + 1,
    "page-up": from - page,
    "page-down": from + page,
    " ": from + page,
    home: 0,
    g: 0,
    end: last,
    G: last,
  };
  const target = targets[name];
  return target === undefined ? null : Math.max(0, Math.min(last, target));
}
