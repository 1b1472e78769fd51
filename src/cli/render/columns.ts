import stringWidth from "string-width";

/** Lines up rows of cells. The last cell of a row is left as long as it is. */
export function columns(rows: string[][]): string[] {
  const measured = rows.map((row) =>
    row.map((cell, index) => (index < row.length - 1 ? stringWidth(cell) : 0)),
  );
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
