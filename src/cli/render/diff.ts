import type { Tone } from "./style.js";
import { wrap } from "./width.js";

const TONES: Record<string, Tone> = { "+": "green", "-": "red", "@": "cyan", "*": "bold" };

/** A diff's harmless rows. The rest of a long line is indented, so that it cannot pass for a line of its own. */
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
