import { harmless } from "../../core/plain-text.js";

/** ASCII and the dashboard's own marks, which need no measuring. */
const NARROW = /^[\x20-\x7e·…›←-↓─-▟▸✓✗❯⊘]*$/;
const COLOURS = /\x1b\[[\d;]*m/g;

// Matches one visible character. Intl.Segmenter is not used, because it takes quadratic time on a long line.
const CHARACTERS = /\p{RI}{2}|.(?:\p{M}|\p{Emoji_Modifier}|\u200d\p{Extended_Pictographic}?)*/gsu;

export function widthOf(text: string): number {
  const plain = text.includes("\x1b") ? text.replace(COLOURS, "") : text;
  if (NARROW.test(plain)) return plain.length;
  // Loaded on use: compiling its emoji patterns takes as long as starting Node.
  return (require("string-width") as typeof import("string-width")).default(plain);
}

export function charactersOf(text: string): string[] {
  return text.match(CHARACTERS) ?? [];
}

/** The longest start of `text` that fits. */
export function head(text: string, width: number): string {
  if (NARROW.test(text.slice(0, width + 1))) return text.slice(0, Math.max(0, width));
  let used = 0;
  for (const { 0: character, index } of text.matchAll(CHARACTERS)) {
    used += widthOf(character);
    if (used > width) return text.slice(0, index);
  }
  return text;
}

/** `text` if it fits, and otherwise its end after an ellipsis. */
export function tail(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const characters = charactersOf(text);
  let room = width - 1;
  const lastHidden = characters.findLastIndex((character) => {
    room -= widthOf(character);
    return room < 0;
  });
  return `…${characters.slice(lastHidden + 1).join("")}`;
}

/** Harmless lines that fit a width, with nothing left out. `atSpaces` is for prose. */
export function wrap(text: string, width: number, atSpaces = false): string[] {
  const rows: string[] = [];
  for (let rest of harmless(text).replaceAll("\t", "    ").split("\n")) {
    do {
      const fits = head(rest, Math.max(2, width)) || rest.slice(0, 1);
      const end = atSpaces && fits !== rest ? fits.lastIndexOf(" ") + 1 : 0;
      const row = end > 0 ? fits.slice(0, end) : fits;
      rows.push(row);
      rest = rest.slice(row.length);
    } while (rest !== "");
  }
  return rows;
}
