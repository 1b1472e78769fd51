import type { PaneRow } from "./listings.js";

export interface Size {
  columns: number;
  rows: number;
}

/** The smallest pane worth looking at, with its frame. An 80x24 tab takes four. */
export const READABLE: Size = { columns: 39, rows: 7 };
/** With no client there is no other tab to be had, and a tab gets its real size when one attaches. */
export const UNWATCHED: Size = { columns: 12, rows: 5 };

/** In a crowded tab, a new pane takes the focus whatever it is told. That was seen from the twelfth on. */
const MOST_PANES = 9;
/** Zellij takes a cell to be this many times as high as it is wide, unless the terminal tells it otherwise. */
const CELL_RATIO = 4;

const cellsOf = (row: PaneRow): number => row.pane_rows * row.pane_columns;

/** Whether the half of the tab's largest pane, which is what Zellij gives a new one, is large enough. */
export function hasRoom(rows: PaneRow[], tabId: number, least: Size): boolean {
  const inTab = rows.filter((row) => row.tab_id === tabId && !row.is_suppressed);
  const tiled = inTab.filter((row) => row.is_selectable && !row.is_floating);
  const [largest] = tiled.sort((a, b) => cellsOf(b) - cellsOf(a));
  // A new pane would undo the user's zoom.
  if (!largest || tiled.length >= MOST_PANES || inTab.some((row) => row.is_fullscreen)) return false;
  const { pane_rows: height, pane_columns: width } = largest;
  return height * CELL_RATIO > width && height > 10
    ? height >= 2 * least.rows && width >= least.columns
    : height >= least.rows && width >= 2 * least.columns;
}
