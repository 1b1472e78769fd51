import type { IBuffer, IBufferCell, IBufferLine } from "@xterm/headless";

// From cells back to sequences. The library's serializer cannot cut a row to a narrower viewer, loses bold
// after dim text, and misplaces a cursor that is about to wrap.

export type Style = Omit<IBufferCell, "getWidth" | "getChars" | "getCode">;

const PLAIN = "\x1b[0m";

/** `base` is 30 for the text and 40 for its background. */
function colour(base: number, value: number, isRgb: boolean, isPalette: boolean): string {
  if (isRgb) return `;${base + 8};2;${value >> 16};${(value >> 8) & 0xff};${value & 0xff}`;
  if (!isPalette) return "";
  return value < 16 ? `;${base + (value < 8 ? value : value + 52)}` : `;${base + 8};5;${value}`;
}

export function styleOf(cell: Style): string {
  if (cell.isAttributeDefault()) return PLAIN;
  const flags =
    (cell.isBold() ? ";1" : "") +
    (cell.isDim() ? ";2" : "") +
    (cell.isItalic() ? ";3" : "") +
    (cell.isUnderline() ? ";4" : "") +
    (cell.isBlink() ? ";5" : "") +
    (cell.isInverse() ? ";7" : "") +
    (cell.isInvisible() ? ";8" : "") +
    (cell.isStrikethrough() ? ";9" : "") +
    (cell.isOverline() ? ";53" : "");
  const text = colour(30, cell.getFgColor(), cell.isFgRGB(), cell.isFgPalette());
  return `\x1b[0${flags}${text}${colour(40, cell.getBgColor(), cell.isBgRGB(), cell.isBgPalette())}m`;
}

/**
 * Paints a row's cells from `from` up to `to`, assuming a blank row and a plain pen. With `fill`, the blanks at the
 * row's end are painted too.
 */
export function paintCells(line: IBufferLine, from: number, to: number, fill = false): string {
  const cell = line.getCell(0) as IBufferCell;
  let [painted, pen, blanks] = ["", PLAIN, 0];
  for (let column = from; column < Math.min(to, line.length); column++) {
    line.getCell(column, cell);
    const [text, width] = [cell.getChars(), cell.getWidth()];
    if (width === 0 || column + width > to) continue;
    if (text === "" && cell.isBgDefault() && !fill) {
      blanks++;
      continue;
    }
    if (blanks > 0) {
      painted += (pen === PLAIN ? "" : PLAIN) + " ".repeat(blanks);
      [pen, blanks] = [PLAIN, 0];
    }
    const style = styleOf(cell);
    if (style !== pen) painted += style;
    pen = style;
    // A cell that was erased in a colour stays erased, so that copying the row gives no spaces.
    painted += text || (fill ? " " : "\x1b[X\x1b[C");
  }
  return pen === PLAIN ? painted : painted + PLAIN;
}

/** Rows `from` to `to`, both included, from the cursor down. A line that had wrapped wraps again. */
export function paintRows(buffer: IBuffer, from: number, to: number, cols: number): string {
  let painted = "";
  for (let row = from; row <= to; row++) {
    const next = row < to ? buffer.getLine(row + 1) : undefined;
    const wraps = Boolean(next?.isWrapped && next.getCell(0)?.getChars());
    painted += paintCells(buffer.getLine(row) as IBufferLine, 0, cols, wraps);
    if (next && !wraps) painted += "\r\n";
  }
  return painted;
}
