import type { PaneRow } from "./listings.js";

// A new tab is given a layout, because the session's own may hold further shells, or run the user's commands again.

const BUILT_IN_BAR = /^(zellij:)?(tab|status|compact)-bar$/;

/** Layouts are written in KDL, whose strings need only these two escapes. */
const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

const bar = (location: string, rows = 1): string =>
  `pane size=${rows} borderless=true { plugin location=${quoted(location)}; }; `;

/** What stands above and below a tab's panes. */
export interface Bars {
  above: string;
  below: string;
}

export const USUAL_BARS: Bars = { above: bar("tab-bar"), below: bar("status-bar") };

export function barsOf(rows: PaneRow[], tabId: number): Bars {
  const plugins = rows.filter(
    (row) => row.tab_id === tabId && row.is_plugin && !row.is_floating && !row.is_suppressed,
  );
  const bars = plugins.filter((row) => BUILT_IN_BAR.test(row.plugin_url ?? ""));
  // Another plugin's settings cannot be read, so a built-in bar stands in for it.
  if (bars.length === 0 && plugins.some((row) => !row.is_selectable))
    return { above: "", below: bar("compact-bar") };
  const textOf = (isAbove: boolean): string =>
    bars
      .filter((row) => (row.pane_y === 0) === isAbove)
      .map((row) => bar(String(row.plugin_url), row.pane_rows))
      .join("");
  return { above: textOf(true), below: textOf(false) };
}

export function onePaneLayout(paneName: string, { above, below }: Bars): string {
  return `layout { ${above}pane name=${quoted(paneName)}; ${below}}`;
}
