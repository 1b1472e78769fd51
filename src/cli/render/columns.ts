import type { Paint } from "./style.js";
import { widthOf, wrap } from "./width.js";

const NARROWEST_REMARK = 24;

/** Lines up rows of cells. The last cell of a row is left as long as it is. */
export function columns(rows: string[][]): string[] {
  const measured = rows.map((row) => row.map((cell, index) => (index < row.length - 1 ? widthOf(cell) : 0)));
  const widths: number[] = [];
  for (const row of measured)
    for (const [index, width] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, width);
  return rows.map((row, line) =>
    row
      .map((cell, index) => cell + " ".repeat((widths[index] ?? 0) - (measured[line]?.[index] ?? 0)))
      .join("  ")
      .trimEnd(),
  );
}

/** Puts plain `text` after `start`, which may be coloured. Given a width, a long text wraps with a hanging indent. */
export function hanging(
  start: string,
  text: string,
  width?: number,
  paint = (part: string) => part,
): string[] {
  const indent = width ? widthOf(start) : 0;
  const parts = !width || width - indent < NARROWEST_REMARK ? [text] : wrap(text, width - indent, true);
  return parts.map((part, line) =>
    ((line > 0 ? " ".repeat(indent) : start) + paint(part.trimEnd())).trimEnd(),
  );
}

/** Lines up rows whose last cell is a plain remark. */
export function columnsWithRemarks(rows: string[][], paint: Paint, width?: number): string[] {
  // A dot stands in for each remark, so that `columns` does not trim the padding before the remark.
  const starts = columns(rows.map((row) => [...row.slice(0, -1), "."])).map((line) => line.slice(0, -1));
  return starts.flatMap((start, index) =>
    hanging(start, rows[index]?.at(-1) ?? "", width, (part) => paint("dim", part)),
  );
}
