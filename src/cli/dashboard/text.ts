import stringWidth from "string-width";
import { harmless, harmlessLine } from "../../core/plain-text.js";
import type { Tone } from "../render/style.js";

/** Text and how it looks. Styles stay apart from text up to the screen, so no text can bring its own. */
export type Span = [text: string, ...tones: Tone[]];
export type Line = Span[];

/** ASCII and the dashboard's own marks, which need no measuring. */
const NARROW = /^[\x20-\x7e·…›←-↓─-▟▸✓✗❯⊘]*$/;

// Intl.Segmenter takes quadratic time on a long line.
const CHARACTERS = /\p{RI}{2}|.(?:\p{M}|\p{Emoji_Modifier}|\u200d\p{Extended_Pictographic}?)*/gsu;

export function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : stringWidth(text);
}

export function lineWidth(line: Line): number {
  return line.reduce((sum, [text]) => sum + widthOf(harmlessLine(text)), 0);
}

export function charactersOf(text: string): string[] {
  return text.match(CHARACTERS) ?? [];
}

/** The longest start of `text` that fits. */
function head(text: string, width: number): string {
  if (NARROW.test(text.slice(0, width + 1))) return text.slice(0, Math.max(0, width));
  let used = 0;
  for (const { 0: character, index } of text.matchAll(CHARACTERS)) {
    used += widthOf(character);
    if (used > width) return text.slice(0, index);
  }
  return text;
}

/** Makes a line harmless, and cuts it to a width with an ellipsis. */
export function clip(line: Line, width: number): Line {
  const clipped: Line = [];
  let left = width;
  for (const [index, [raw, ...tones]] of line.entries()) {
    const text = harmlessLine(raw);
    const kept = head(text, left);
    const full = widthOf(kept) === left && line.slice(index + 1).some(([more]) => more.trim() !== "");
    if (kept !== text || full)
      return left > 0 ? [...clipped, [`${head(text, left - 1)}…`, ...tones]] : clipped;
    clipped.push([text, ...tones]);
    left -= widthOf(text);
  }
  return clipped;
}

/** A line of exactly this width. */
export function cell(line: Line, width: number): Line {
  const clipped = clip(line, width);
  return [...clipped, [" ".repeat(Math.max(0, width - lineWidth(clipped)))]];
}

/** One part at each edge. The left one gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  return [...cell(left, width - lineWidth(right) - 2), ["  "], ...right];
}

export function rule(title: Line, width: number): Line {
  const start = clip([["─ ", "dim"], ...title, [" "]], width);
  return [...start, ["─".repeat(Math.max(0, width - lineWidth(start))), "dim"]];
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

export type Hint = [key: string, meaning: string];

export function hints(list: Hint[]): Line {
  return list.flatMap(
    ([key, meaning], index): Line => [
      [index > 0 ? `  ${key}` : key, "bold"],
      [` ${meaning}`, "dim"],
    ],
  );
}
