import { setMaxListeners } from "node:events";
import { quoteCommand } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";
import type { CallOptions } from "../provider.js";
import { call } from "./client.js";
import { isView, listOccupants } from "./occupants.js";
import { herdrSocketPath } from "./socket-path.js";
import { plain, runIdIn } from "./text.js";

export interface LeftoverTab {
  tabId: string;
  label: string;
  runId: string;
  /** For the user to run, if they have no use for the tab. */
  closeCommand: string;
}

/**
 * Lists the tabs that have a run's label but hold no view. A restarted herdr restores a run's tabs like that, as
 * shells. Those tabs belong to the user, so they are never closed here. Throws a PanewardError if no server answers.
 */
export async function listLeftoverTabs(env: Environment, { signal }: CallOptions): Promise<LeftoverTab[]> {
  const socket = herdrSocketPath(env);
  setMaxListeners(0, signal);
  const labelled = (await call(socket, "tab.list", {}, signal)).tabs.flatMap((tab) => {
    const runId = runIdIn(tab.label);
    return runId === null ? [] : { ...tab, runId };
  });
  if (labelled.length === 0) return [];
  const [{ panes }, occupants] = await Promise.all([
    call(socket, "pane.list", {}, signal),
    listOccupants(socket, signal),
  ]);
  const views = occupants.filter(isView);
  const inUse = panes.filter((pane) => views.some(({ paneId }) => paneId === pane.pane_id));
  return labelled
    .filter(({ tab_id }) => !inUse.some((pane) => pane.tab_id === tab_id))
    .map(({ tab_id, label, runId }) => ({
      tabId: tab_id,
      label: plain(label),
      runId,
      closeCommand: quoteCommand(["herdr", "tab", "close", tab_id]),
    }));
}
