import * as z from "zod/mini";

/** The fields that paneward reads of `list-panes --json --all`. Without `--all`, the bars are left out. */
const paneRow = z.object({
  id: z.number(),
  tab_id: z.number(),
  is_plugin: z.boolean(),
  is_floating: z.boolean(),
  is_suppressed: z.boolean(),
  is_fullscreen: z.boolean(),
  is_selectable: z.boolean(),
  is_held: z.boolean(),
  pane_y: z.number(),
  pane_rows: z.number(),
  pane_columns: z.number(),
  /** The argv that it was opened with, joined by spaces. */
  terminal_command: z.nullish(z.string()),
  plugin_url: z.nullish(z.string()),
});

/** A tab is `active` while a client shows it. */
const tabRow = z.object({ tab_id: z.number(), name: z.string(), active: z.boolean() });

export type PaneRow = z.infer<typeof paneRow>;
export type TabRow = z.infer<typeof tabRow>;

export const parsePanes = (json: string): PaneRow[] => z.array(paneRow).parse(JSON.parse(json));
export const parseTabs = (json: string): TabRow[] => z.array(tabRow).parse(JSON.parse(json));

/** The panes that have a client's keyboard, from the table of `list-clients`. */
export function parseFocusedPanes(table: string): string[] {
  return [...table.matchAll(/^\d+ +terminal_(\d+)/gm)].map(([, id = ""]) => id);
}

/** Plugins are numbered apart from terminals, and a bare number always means a terminal. */
export const idOf = ({ id, is_plugin }: PaneRow): string => (is_plugin ? `plugin_${id}` : String(id));
