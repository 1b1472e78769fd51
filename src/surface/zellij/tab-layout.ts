import { isBuiltInBar, type PaneRow } from "./listings.js";
import { gridOf, MOST_PANES } from "./room.js";

// A new tab is given a layout, because the session's own may hold further shells, or run the user's commands again.

/** Layouts are written in KDL, whose strings need only these two escapes. */
const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

const bar = (location: string, rows = 1): string =>
  `pane size=${rows} borderless=true { plugin location=${quoted(location)}; }; `;

/** What stands above and below a tab's panes. */
export interface Bars {
  above: string[];
  below: string[];
}

export const USUAL_BARS: Bars = { above: [bar("tab-bar")], below: [bar("status-bar")] };

export function barsOf(rows: PaneRow[], tabId: number): Bars {
  const plugins = rows.filter(
    (row) => row.tab_id === tabId && row.is_plugin && !row.is_floating && !row.is_suppressed,
  );
  const bars = plugins.filter(isBuiltInBar);
  // Another plugin's settings cannot be read, so a built-in bar stands in for it.
  if (bars.length === 0 && plugins.some((row) => !row.is_selectable))
    return { above: [], below: [bar("compact-bar")] };
  const textOf = (isAbove: boolean): string[] =>
    bars
      .filter((row) => (row.pane_y === 0) === isAbove)
      .map((row) => bar(String(row.plugin_url), row.pane_rows));
  return { above: textOf(true), below: textOf(false) };
}

/** A tab of one pane, which Zellij rearranges as an even grid whenever panes come or go. */
export function tabLayout(paneName: string, { above, below }: Bars): string {
  const between = (panes: string): string => [...above, panes, ...below].join("");
  const rowOf = (panes: number): string =>
    panes === 1 ? "pane; " : `pane split_direction="vertical" { ${"pane; ".repeat(panes)}}; `;
  const grids = Array.from({ length: MOST_PANES - 1 }, (_, index) => {
    const count = index + 2;
    const grid = `pane split_direction="horizontal" { ${gridOf(count).map(rowOf).join("")}}; `;
    return `tab exact_panes=${count + above.length + below.length} { ${between(grid)}}; `;
  });
  const first = between(`pane name=${quoted(paneName)}; `);
  return `layout { ${first}swap_tiled_layout name="grid" { ${grids.join("")}}; }`;
}
