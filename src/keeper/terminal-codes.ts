/** Bytes as a Latin-1 string, in which patterns can be found and which leaves every byte as it is. */
export type Bytes = string;

/** Ends an unfinished sequence, a held-back frame, a link and any colour. */
export const PLAIN_PEN = "\x18\x1b[?2026l\x1b]8;;\x1b\\\x1b[0m";

/** Not by `2J`: Zellij then counts every row as used, and a pane that shrinks loses the text at its top. */
export const CLEAR_WITH_SCROLLBACK = "\x1b[H\x1b[J\x1b[3J";
/** Clears in two steps, since some terminals answer one clear by copying the screen to their scrollback. */
export const CLEAR_IN_PLACE = "\x1b[1;2H\x1b[J\x1b[H\x1b[K";
export const TO_LAST_ROW = "\x1b[9999H";

/** Sequences that work only on a screen of the right size, with all earlier output in its place. */
export const MOVES = /\x1b(?:\[[\d;]*[ABEFHJLMSTdfru]|[8Mc]|\[\?(?:\d+;)*(?:47|104[79])[\d;]*[hl])/;

/** Sequences that change text that is already on the cursor's line. */
export const EDITS = /\x08|\x1b\[\d*[CDGPX@]/;

const OSC_OR_BELL = /\x1b\](\d*)[^\x07\x1b]*(?:\x07|\x1b\\)|\x07/g;
/** The OSC codes for three kinds of desktop notice, and for the clipboard. */
const SIGNALLING_OSC = ["9", "99", "777", "52"];

/** The parts of some output that act once and leave nothing on the screen: clipboard copies, notices and the bell. */
export function signalsIn(output: Bytes): Bytes {
  if (!output.includes("\x07") && !output.includes("\x1b]")) return "";
  const signals = [...output.matchAll(OSC_OR_BELL)]
    .filter(([, code]) => code === undefined || SIGNALLING_OSC.includes(code))
    .map(([signal]) => signal);
  return [...new Set(signals)].join("");
}

const SEQUENCES = /\x1b[\]P_^X][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b\[M...|\x1b\[[0-?]*[ -/]*[@-~]|\x1bO?./gs;

/** Whether input holds text, and not only control keys and the terminal's own answers. */
export function holdsText(keys: Buffer): boolean {
  return /[^\x00-\x20\x7f]/.test(keys.toString("latin1").replace(SEQUENCES, ""));
}

/** What a terminal sends with no key or button pressed: focus, the pointer's moves, its size and its theme. */
const UNPROMPTED = /\x1b\[(?:[IO]|<35;\d+;\d+[Mm]|MC..|48;[\d;:]+t|\?997;\dn)/gs;

export function holdsPress(input: Bytes): boolean {
  return input.replace(UNPROMPTED, "") !== "";
}

/** Matches Ctrl with a key, including the forms that terminals send once a program has asked for extended keys. */
export function controlKey(key: string): RegExp {
  const code = key.charCodeAt(0);
  const plain = (code & 0x1f).toString(16).padStart(2, "0");
  // Caps Lock adds 64 to the modifiers, and Num Lock 128.
  return new RegExp(`\\x${plain}|\\x1b\\[${code}(:\\d*)*;(5|69|133|197)(:1)?u|\\x1b\\[27;5;${code}~`);
}
