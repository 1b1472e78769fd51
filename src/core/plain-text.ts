export const ESCAPE_SEQUENCES =
  /\x1b[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;

/** Control characters, and the invisible ones that reorder or hide text. */
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;

function spelledOut(character: string): string {
  const code = character.charCodeAt(0);
  return code < 0x100
    ? `\\x${code.toString(16).padStart(2, "0")}`
    : `\\u${code.toString(16).padStart(4, "0")}`;
}

/** Text that cannot steer a terminal and hides nothing: control characters are spelled out. Line breaks stay. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, spelledOut);
}

export function harmlessLine(text: string): string {
  return harmless(text).replaceAll("\n", "\\n").replaceAll("\t", " ");
}

/** A UI may draw the space between two words by moving the cursor. */
const TO_THE_RIGHT = /\x1b\[(?:\d*C|(?:[2-9]|\d{2,})G)/g;
const CHARACTER_SET_SHIFTS = /[\x0e\x0f]/g;

/** Node's `stripVTControlCharacters` would leave parts of the queries that the agents' UIs send. */
export function withoutSequences(text: string): string {
  return text.replace(TO_THE_RIGHT, " ").replace(ESCAPE_SEQUENCES, "").replace(CHARACTER_SET_SHIFTS, "");
}

/** Spinners and progress bars go back to the line's start with either a carriage return or this sequence. */
const TO_FIRST_COLUMN = /\x1b\[[01]?G/g;
const LINE_ERASED = /\r\x1b\[[02]?K|\x1b\[2K\r/;

function lastStateOf(line: string): string {
  const drawn = line.replace(TO_FIRST_COLUMN, "\r").split(LINE_ERASED).at(-1) ?? "";
  const states = withoutSequences(drawn).split("\r");
  return (states.findLast((state) => state !== "") ?? "").replace(UNSAFE, "").trimEnd();
}

/** A terminal's output as plain text. Escape sequences are removed, and a redrawn line keeps only its last state. */
export function plainOutput(output: string): string {
  return output.split("\n").map(lastStateOf).join("\n");
}

export function lastLines(text: string, count: number): string[] {
  return text
    .split("\n")
    .filter((line) => line.trim() !== "")
    .slice(-count);
}
