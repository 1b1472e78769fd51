import { isBuiltInBar, type PaneRow } from "./listings.js";

export interface Size {
  columns: number;
  rows: number;
}

/** The smallest pane worth looking at, with its frame. An 80x24 tab takes six. */
export const READABLE: Size = { columns: 39, rows: 7 };
/** With no client there is no other tab to be had, and a tab gets its real size when one attaches. */
export const UNWATCHED: Size = { columns: 12, rows: 5 };

/** In a crowded tab, a new pane takes the focus whatever it is told. That was seen from the twelfth on. */
export const MOST_PANES = 9;

/** How many panes each row of an even grid has. */
export function gridOf(count: number): number[] {
  const rows = Math.ceil(Math.sqrt(count));
  return Array.from({ length: rows }, (_, row) => Math.ceil((count - row) / rows));
}

/** Whether a grid with one more pane would leave each large enough. */
export function hasRoom(rows: PaneRow[], tabId: number, least: Size): boolean {
  const inTab = rows.filter((row) => row.tab_id === tabId && !row.is_suppressed);
  const tiled = inTab.filter((row) => row.is_selectable && !row.is_floating && !isBuiltInBar(row));
  // An empty tab loses a new pane, and in a zoomed one a new pane would undo the zoom.
  if (tiled.length === 0 || tiled.length >= MOST_PANES || inTab.some((row) => row.is_fullscreen))
    return false;
  const width =
    Math.max(...tiled.map((row) => row.pane_x + row.pane_columns)) -
    Math.min(...tiled.map((row) => row.pane_x));
  const height =
    Math.max(...tiled.map((row) => row.pane_y + row.pane_rows)) - Math.min(...tiled.map((row) => row.pane_y));
  const grid = gridOf(tiled.length + 1);
  return width / Math.max(...grid) >= least.columns && height / grid.length >= least.rows;
}
