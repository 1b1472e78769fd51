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
  pane_x: z.number(),
  pane_y: z.number(),
  pane_rows: z.number(),
  pane_columns: z.number(),
  /** The argv that it was opened with, joined by spaces. */
  terminal_command: z.nullish(z.string()),
  plugin_url: z.nullish(z.string()),
});

/** A tab is `active` while a client shows it. */
const tabRow = z.object({ tab_id: z.number(), active: z.boolean() });

export type PaneRow = z.infer<typeof paneRow>;
export type TabRow = z.infer<typeof tabRow>;

// Each parser gives null for text that is not its listing.

function parseRows<Row>(row: z.ZodMiniType<Row>, json: string): Row[] | null {
  try {
    return z.array(row).parse(JSON.parse(json));
  } catch {
    return null;
  }
}

export const parsePanes = (json: string): PaneRow[] | null => parseRows(paneRow, json);
export const parseTabs = (json: string): TabRow[] | null => parseRows(tabRow, json);

/** The panes that have a client's keyboard, from the table of `list-clients`. */
export function parseFocusedPanes(table: string): string[] | null {
  if (!table.startsWith("CLIENT_ID")) return null;
  return [...table.matchAll(/^\d+ +terminal_(\d+)/gm)].map(([, id = ""]) => id);
}

/** A bar is selectable until its plugin has loaded, so that alone does not tell it from a pane. */
export const isBuiltInBar = ({ plugin_url }: PaneRow): boolean =>
  /^(zellij:)?(tab|status|compact)-bar$/.test(plugin_url ?? "");

/** Plugins are numbered apart from terminals, and a bare number always means a terminal. */
export const idOf = ({ id, is_plugin }: PaneRow): string => (is_plugin ? `plugin_${id}` : String(id));
