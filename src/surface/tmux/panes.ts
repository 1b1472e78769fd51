import type { Pane } from "../provider.js";
import { commandText } from "./client.js";

/** One pane as the server lists it. */
export interface PaneRow {
  /** The server's pid and start time. They are needed because pane ids start again at zero after a restart. */
  server: string;
  id: string;
  pid: string;
  dead: boolean;
  cells: number;
  window: { id: string; panes: number; width: number; height: number; zoomed: boolean };
  session: string;
  version: string;
  socket: string;
}

const SERVER = "#{pid}-#{start_time}";

export const ROW_FORMAT =
  `${SERVER} #{pane_id} #{pane_pid} #{pane_dead} #{pane_width} #{pane_height} #{window_id} #{window_panes} ` +
  "#{window_width} #{window_height} #{window_zoomed_flag} #{session_id} #{s/ /_/:version} #{socket_path}";

export function parseRows(printed: string): PaneRow[] {
  return printed.split("\n").flatMap((line) => {
    const [
      server = "",
      id = "",
      pid = "",
      dead,
      cols,
      rows,
      window = "",
      panes,
      width,
      height,
      zoomed,
      ...rest
    ] = line.split(" ");
    const [session = "", version = "", ...socket] = rest;
    if (!/^%\d+$/.test(id)) return [];
    return {
      server,
      id,
      pid,
      dead: dead === "1",
      cells: Number(cols) * Number(rows),
      window: {
        id: window,
        panes: Number(panes),
        width: Number(width),
        height: Number(height),
        zoomed: zoomed === "1",
      },
      session,
      version,
      socket: socket.join(" "),
    };
  });
}

export function isRowOf(pane: Pane, row: PaneRow): boolean {
  return row.server === pane.server && row.id === pane.id && row.pid === pane.data?.pid;
}

/**
 * Wraps commands so that the server runs them only if the pane is still ours. The test and the commands run as one
 * step.
 */
export function ifOurs(pane: Pane, commands: string[][]): string[] {
  const identity = `${pane.server}-${pane.id}-${pane.data?.pid}`.replace(/[^\w%-]/g, "");
  const test = `#{==:${SERVER}-#{pane_id}-#{pane_pid},${identity}}`;
  return ["if-shell", "-F", "-t", pane.id, test, commands.map(commandText).join(" ; ")];
}

/** The smallest pane worth looking at, with its border. An 80x24 window takes six. */
const SMALLEST = { width: 39, height: 7 };

export function hasRoom({ panes, width, height, zoomed }: PaneRow["window"]): boolean {
  // As the tiled layout arranges them: rows first, then columns.
  const rows = Math.ceil(Math.sqrt(panes + 1));
  const columns = Math.ceil((panes + 1) / rows);
  // Splitting a window that the user has zoomed would undo the zoom.
  return !zoomed && width / columns >= SMALLEST.width && height / rows >= SMALLEST.height;
}
