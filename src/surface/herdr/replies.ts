import * as z from "zod/mini";

export type LayoutNode =
  | { type: "pane"; pane_id: string }
  | { type: "split"; direction: "right" | "down"; ratio: number; first: LayoutNode; second: LayoutNode };

const layoutNode: z.ZodMiniType<LayoutNode> = z.union([
  z.object({ type: z.literal("pane"), pane_id: z.string() }),
  z.object({
    type: z.literal("split"),
    direction: z.enum(["right", "down"]),
    ratio: z.number(),
    first: z.lazy(() => layoutNode),
    second: z.lazy(() => layoutNode),
  }),
]);

const pane = z.object({ pane_id: z.string(), tab_id: z.string(), workspace_id: z.string() });
const tab = z.object({ tab_id: z.string(), workspace_id: z.string(), label: z.string() });
const process = z.object({ pid: z.number(), argv: z.nullish(z.array(z.string())) });
const unread = z.object({});

/** The methods that paneward calls, and the fields that it reads of each result. Others are ignored. */
export const RESULTS = {
  "layout.apply": z.object({ layout: z.object({ root: z.object({ pane_id: z.string() }) }) }),
  "layout.export": z.object({ layout: z.object({ zoomed: z.boolean(), root: layoutNode }) }),
  "layout.set_split_ratio": unread,
  "notification.show": unread,
  "pane.close": unread,
  "pane.current": z.object({ pane }),
  "pane.focus": unread,
  "pane.get": z.object({
    pane: z.object({ agent: z.nullish(z.string()), agent_status: z.string(), focused: z.boolean() }),
  }),
  "pane.list": z.object({ panes: z.array(pane) }),
  "pane.move": z.object({ move_result: z.object({ changed: z.boolean() }) }),
  "pane.process_info": z.object({
    process_info: z.object({
      pane_id: z.string(),
      shell_pid: z.nullish(z.number()),
      foreground_processes: z.nullish(z.array(process)),
    }),
  }),
  "pane.rename": unread,
  "pane.report_agent": unread,
  ping: unread,
  "tab.create": unread,
  "tab.list": z.object({ tabs: z.array(tab) }),
  "tab.rename": unread,
  "workspace.create": z.object({ workspace: z.object({ workspace_id: z.string() }) }),
  "workspace.list": z.object({
    workspaces: z.array(
      z.object({
        workspace_id: z.string(),
        focused: z.boolean(),
        worktree: z.nullish(z.object({ checkout_path: z.string() })),
      }),
    ),
  }),
};

export type Method = keyof typeof RESULTS;
export type Result<M extends Method> = z.infer<(typeof RESULTS)[M]>;

export const envelope = z.object({
  result: z.optional(z.unknown()),
  error: z.optional(z.object({ code: z.string(), message: z.string() })),
});
