import type { YAMLException } from "js-yaml";
import type { Reporter } from "./reporter.js";
import { refuseNesting } from "./value.js";

/** Lines count from 0 here, as they do in the parser. */
type Explanation = [index: number, message: string, remedy: string];

const QUOTE_IT = 'Put the whole value in quotes, or write it on the lines below a "|".';
const LINE_UP =
  "Line it up with the keys beside it, and write each as key: value, with a space after the colon.";

export const ODD_SPACE = {
  pattern: /^(?: *|[^:#]*:)[\u00a0\u2000-\u200a\u3000]/,
  message: "This line has a no-break or wide space where YAML needs a plain one, as in text from a web page.",
  remedy: "Type its indentation, and the space after its colon, again.",
} as const;

const STRAY_LINES = [
  ["<<<<<<< ", "A merge conflict starts here.", "Resolve it."],
  ["```", "This line is a Markdown fence, which is no part of YAML or JSON.", "Remove both fences."],
] as const;

function lineAbove(lines: readonly string[], index: number): number {
  return Math.max(
    0,
    lines.slice(0, index).findLastIndex((line) => !/^\s*(#|$)/.test(line)),
  );
}

/** The parser notices an unclosed quote or bracket only further down, so look back for where it opens. */
function openingLine(lines: readonly string[], index: number): number {
  let closed = 0;
  for (let at = index; at >= 0; at--) {
    const bare = (lines[at] ?? "").replace(/"(?:[^"\\]|\\.)*"|'[^']*'|(?:^|\s)#.*/g, "");
    closed += bare.replace(/[^\]}]/g, "").length - bare.replace(/[^[{]/g, "").length;
    if (closed < 0 || /(?:^|[\s[{,])["']/.test(bare)) return at;
  }
  return index;
}

function explainEntry(lines: readonly string[], index: number, column: number): Explanation {
  const line = lines[index] ?? "";
  const before = line.slice(0, column);
  if (/:\s/.test(before) || /^\s*-\s/.test(before)) {
    const fault = line[column] === ":" ? 'holds ": "' : "starts with a quote, a bracket or another sign";
    return [index, `YAML cannot read this value, because it ${fault}.`, QUOTE_IT];
  }
  const above = lineAbove(lines, index);
  if (line[column] === ":" && !/:(\s|$)/.test(lines[above] ?? "")) {
    return [above, "This line is not key: value.", LINE_UP];
  }
  return [index, "This line's indentation does not fit the lines above it.", LINE_UP];
}

function explain(reason: string, lines: readonly string[], index: number, column: number): Explanation {
  for (const at of [lineAbove(lines, index), index]) {
    if (ODD_SPACE.pattern.test(lines[at] ?? "")) return [at, ODD_SPACE.message, ODD_SPACE.remedy];
  }
  if (/^ *\t/.test(lines[index] ?? "") && /indent/.test(reason)) {
    return [index, "This line is indented with a tab, which has no fixed width.", "Indent with spaces."];
  }
  if (/^deficient|^unexpected end/.test(reason)) {
    return [
      openingLine(lines, reason.startsWith("deficient") ? lineAbove(lines, index) : index),
      "A quote or bracket that opens on this line is not closed.",
      "Close it. If the value goes on over several lines, indent them further than its key.",
    ];
  }
  if (/multiline key/.test(reason)) return [lineAbove(lines, index), "This line is not key: value.", LINE_UP];
  if (/^expected ':'/.test(reason)) return [index, "This line is not key: value.", LINE_UP];
  if (/^bad indentation|^end of the stream/.test(reason)) return explainEntry(lines, index, column);
  if (/escape|hexadecimal/.test(reason)) {
    return [
      index,
      "In double quotes, a backslash starts an escape.",
      "Double the backslash, or use single quotes.",
    ];
  }
  if (/missed comma/.test(reason)) {
    const message = "A comma or a closing bracket is missing here, or at the end of the line above.";
    return [index, message, "Put a comma between items, and quotes round text that holds brackets."];
  }
  if (/non-printable|valid JSON character/.test(reason)) {
    return [
      index,
      "This line holds a control character.",
      'Remove it, or write it as an escape, such as "\\e".',
    ];
  }
  return [index, `This is not valid YAML or JSON: ${reason}.`, QUOTE_IT];
}

/** Puts the parser's error in the user's terms, on the line that has to change. */
export function refuseSyntax({ reason, mark }: YAMLException, text: string, problems: Reporter): never {
  const lines = text.trimEnd().split("\n", (mark?.line ?? 0) + 1);
  if (reason.startsWith("nesting")) refuseNesting(lines.length, problems);
  for (const [start, message, remedy] of STRAY_LINES) {
    const stray = lines.findIndex((line) => line.startsWith(start));
    if (stray !== -1) problems.stop(stray + 1, message, remedy);
  }
  const [index, message, remedy] = explain(reason, lines, lines.length - 1, mark?.column ?? 0);
  return problems.stop(index + 1, message, remedy);
}
