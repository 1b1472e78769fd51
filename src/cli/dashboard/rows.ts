import type { Detail, Row } from "../../core/dashboard/tasks.js";
import { LOOKS } from "../render/style.js";
import { wrap } from "../render/width.js";
import { cell, type Line, rule, type Span, spanOf } from "./text.js";

/** How wide a task's name may be. */
export function nameWidth(width: number): number {
  return Math.floor(width / 4);
}

/** A heading and the rows. A narrow terminal loses the columns that say least. */
export function tableLines(
  rows: Row[],
  { longestName, hasCosts }: { longestName: number; hasCosts: boolean },
  width: number,
): Line[] {
  const widths = [
    4 + Math.max(4, Math.min(longestName, nameWidth(width))),
    width >= 60 ? 9 : 0,
    width >= 70 ? 11 : 0,
    6,
    hasCosts && width >= 50 ? 8 : 0,
  ];
  const line = (cells: Line[], last: Span): Line => [
    ...cells.flatMap(
      (spans, column): Line => (widths[column] ? [...cell(spans, widths[column]), ["  "]] : []),
    ),
    last,
  ];
  const heading = ["    TASK", "STATE", "SURFACE", "TIME", "COST"].map((title): Line => [[title, "dim"]]);
  return [
    line(heading, ["LATEST", "dim"]),
    ...rows.map(({ name, isSelected, status, surface, time, cost, news }) => {
      const { mark, tone } = LOOKS[status];
      const title: Line = [
        [isSelected ? "❯ " : "  ", "bold"],
        [`${mark} `, tone],
        isSelected ? [name, "bold"] : [name],
      ];
      const state = status === "needs_attention" ? "attention" : status;
      return line([title, [[state, tone]], [spanOf(surface)], [[time]], [[cost]]], spanOf(news));
    }),
  ];
}

export function detailLines({ name, facts, trouble, output }: Detail, width: number, height: number): Line[] {
  const troubleLines = wrap(trouble.text, width - 2, true)
    .filter(Boolean)
    .slice(0, Math.floor(height / 2))
    .map((text): Line => [spanOf({ ...trouble, text: `  ${text}` })]);
  return [
    rule(
      [
        [name, "bold"],
        [facts.map((fact) => ` · ${fact}`).join(""), "dim"],
      ],
      width,
    ),
    ...troubleLines,
    ...output.slice(-(height - 1 - troubleLines.length)).map((text): Line => [[`  ${text}`]]),
  ];
}
