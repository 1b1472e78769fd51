import { idOf, type PaneRow } from "./listings.js";

const VIEW_COMMAND = /\/view\.cjs .*\/keeper\.sock [0-9a-f]+$/;

/**
 * The ids of our panes that Zellij has brought back with a resurrected session. Such a pane waits for Enter, which
 * a live one never does. Its view would be turned away, but its name still tells of a task.
 */
export function restoredAmong(rows: PaneRow[]): string[] {
  return rows.filter((row) => row.is_held && VIEW_COMMAND.test(row.terminal_command ?? "")).map(idOf);
}
