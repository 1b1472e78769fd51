import { harmlessLine } from "../../core/plain-text.js";
import { commandFor, type RunAddress } from "../../core/quote.js";
import type { TaskStatus } from "../../core/report/types.js";
import { quoted, remedyLine } from "./asks.js";
import type { Paint } from "./style.js";

const SHOWN_LINES = 4;
const LINE_CHARACTERS = 160;

/** A result's first lines that are not blank, and whether they are all of it. */
function startOf(result: string, count: number): { lines: string[]; isWhole: boolean } {
  const first = result.trim().split(/\r?\n(?:\s*\n)?/, count + 1);
  const lines = first
    .slice(0, count)
    .map((line) => (line.length > LINE_CHARACTERS ? `${line.slice(0, LINE_CHARACTERS)}…` : line));
  return { lines, isWhole: first.every((line, index) => line === lines[index]) };
}

/** The start of a result, short enough for the task's row. */
export function firstLineOf(result: string): string {
  const {
    lines: [line = ""],
    isWhole,
  } = startOf(result, 1);
  return isWhole || line.endsWith("…") ? line : `${line} …`;
}

/** The start of a result that is too long for the task's row, and the command that prints the rest. */
export function resultLines(
  run: RunAddress,
  { id, result }: TaskStatus,
  paint: Paint,
  width?: number,
): string[] {
  if (result === null || startOf(result, 1).isWhole) return [];
  const { lines, isWhole } = startOf(result, SHOWN_LINES);
  return [
    `${paint("bold", harmlessLine(id))}'s result${isWhole ? "" : " begins"}:`,
    ...quoted(lines.join("\n"), paint, width),
    ...(isWhole ? [] : [remedyLine(commandFor(run, "result", id), paint)]),
  ];
}
