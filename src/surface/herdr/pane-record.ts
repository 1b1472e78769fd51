import * as z from "zod/mini";
import type { Pane } from "../provider.js";

const paneData = z.object({
  socket: z.string(),
  /** Identifies the socket file that the server had when the pane was opened. */
  stamp: z.string(),
  runId: z.string(),
  layout: z.optional(z.string()),
  /** The view's pid and the last word of its argv, which together prove a pane ours. */
  pid: z.number().check(z.positive()),
  view: z.string(),
  /** Pids of other panes' first processes, with commas between. */
  witnesses: z.string(),
});

/** What the journal keeps of a herdr pane. */
export type PaneRecord = z.infer<typeof paneData> & Pick<Pane, "id" | "server">;

export function toPane({ id, server, ...data }: PaneRecord): Pane {
  return { id, server, data };
}

/** Null for a pane that this provider did not open. */
export function toRecord(pane: Pane): PaneRecord | null {
  const { data } = paneData.safeParse(pane.data);
  return data ? { ...data, id: pane.id, server: pane.server } : null;
}
