import type { Remark, Weight } from "../../core/dashboard/scene.js";
import { harmlessLine } from "../../core/plain-text.js";
import type { Tone } from "../render/style.js";
import { head, widthOf } from "../render/width.js";

/** A piece of text and its styles. Styles are kept apart until drawing, so that no text can bring styles of its own. */
export type Span = [text: string, ...tones: Tone[]];
export type Line = Span[];

const TONES: Record<Weight, Tone[]> = { plain: [], quiet: ["dim"], warning: ["yellow"], failure: ["red"] };

export function spanOf({ text, weight }: Remark): Span {
  return [text, ...TONES[weight]];
}

export function lineWidth(line: Line): number {
  return line.reduce((sum, [text]) => sum + widthOf(harmlessLine(text)), 0);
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

/** Puts one part at each edge of the line. The left part is cut if both do not fit. */
export function spread(left: Line, right: Line, width: number): Line {
  return [...cell(left, width - lineWidth(right) - 2), ["  "], ...right];
}

export function rule(title: Line, width: number): Line {
  const start = clip([["─ ", "dim"], ...title, [" "]], width);
  return [...start, ["─".repeat(Math.max(0, width - lineWidth(start))), "dim"]];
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
