import type { Tone } from "./style.js";
import { wrap } from "./width.js";

const TONES: Record<string, Tone> = { "+": "green", "-": "red", "@": "cyan", "*": "bold" };

/** A diff as rows that are safe to print. The rest of a wrapped line is marked, so it cannot pass for a new line. */
export function diffRows(diff: string, width = Infinity): [text: string, ...tones: Tone[]][] {
  const headerLines = diff.startsWith("--- ") ? 2 : 0;
  return diff.split("\n").flatMap((line, index) => {
    const tone = index < headerLines || line.startsWith("diff --git ") ? "bold" : TONES[line.charAt(0)];
    return wrap(line, width - 2).map((row, part): [string, ...Tone[]] => [
      part > 0 ? `↪ ${row}` : row,
      ...(tone ? [tone] : []),
    ]);
  });
}
