import type { Warn } from "../provider.js";
import { call, tolerate } from "./client.js";
import { chooseSplit, ratiosToEven } from "./grid.js";
import type { PaneRecord } from "./pane-record.js";
import type { HerdrServer } from "./server.js";
import { ownTabLabel, runIdIn, tabLabel } from "./text.js";

const PANES_PER_TAB = 9;

interface RunTab {
  tabId: string;
  workspaceId: string;
  paneIds: string[];
}

/**
 * Gathers a run's panes into tabs, evenly tiled. herdr starts an argv only in a new tab, so each pane opens alone and
 * is moved afterwards. The pane already works before the move. So nothing waits for the move, and a failure only leaves
 * the tabs untidy.
 */
export class Tabs {
  private readonly placed = new Map<string, PaneRecord>();
  /**
   * The stamp and id of each tab that was seen with the run's label. Such a tab stays the run's even if it is renamed.
   */
  private readonly claimed = new Set<string>();
  private queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly server: HerdrServer,
    private readonly signal: AbortSignal,
    private readonly warn: Warn,
  ) {}

  adopt(record: PaneRecord): void {
    this.placed.set(record.view, record);
  }

  place(record: PaneRecord): void {
    this.enqueue(() => this.join(record).finally(() => this.adopt(record)));
  }

  remove(record: PaneRecord): void {
    this.enqueue(async () => {
      if (!this.placed.delete(record.view)) return;
      for (const tab of (await this.survey(record.runId)).tabs) await this.even(tab.tabId);
    });
  }

  /** Names a pane's own tab for its task, unless the user has renamed the tab or moved the pane to theirs. */
  async name(record: PaneRecord, task: string, signal: AbortSignal): Promise<void> {
    const { socket } = this.server;
    const paneId = await this.server.lastKnownId(record, signal);
    const [{ panes }, { tabs }] = await Promise.all([
      call(socket, "pane.list", {}, signal),
      call(socket, "tab.list", {}, signal),
    ]);
    const tab_id = panes.find((pane) => pane.pane_id === paneId)?.tab_id;
    const shown = tabs.find((tab) => tab.tab_id === tab_id)?.label ?? "";
    const label = ownTabLabel(record.runId, task);
    if (shown !== label && runIdIn(shown) === record.runId)
      await call(socket, "tab.rename", { tab_id, label }, signal).catch(tolerate("tab_not_found"));
  }

  private enqueue(step: () => Promise<void>): void {
    this.queue = this.queue
      .then(step)
      .catch((error) => this.warn("herdr's tabs could not be arranged.", error));
  }

  private async join(record: PaneRecord): Promise<void> {
    const { socket } = this.server;
    const paneId = await this.server.lastKnownId(record, this.signal);
    const { tabs, panes, ours, labels } = await this.survey(record.runId);
    const newcomer = panes.find((pane) => pane.pane_id === paneId);
    // The user may have moved the pane by this time, and then it stays where they put it.
    if (!newcomer || runIdIn(labels.get(newcomer.tab_id) ?? "") !== record.runId) return;
    for (const { tabId, workspaceId, paneIds } of tabs) {
      if (workspaceId !== newcomer.workspace_id || paneIds.length >= PANES_PER_TAB) continue;
      const { layout } = await call(socket, "layout.export", { tab_id: tabId }, this.signal);
      const split = chooseSplit(layout.root, (id) => ours.has(id));
      if (layout.zoomed || !split) continue;
      const destination = {
        type: "tab",
        tab_id: tabId,
        target_pane_id: split.paneId,
        split: split.direction,
      };
      const moved = await call(
        socket,
        "pane.move",
        { pane_id: paneId, destination, focus: false },
        this.signal,
      );
      if (moved.move_result.changed) return this.even(tabId);
    }
    this.claimed.add(`${this.server.stamp()} ${newcomer.tab_id}`);
  }

  /** Finds the run's tabs. A tab must hold one of our panes, since a restored tab has the run's label too. */
  private async survey(runId: string) {
    const { socket } = this.server;
    const records = [...this.placed.values()].filter((record) => record.runId === runId);
    const stamp = this.server.stamp();
    const [ids, { panes }, listed] = await Promise.all([
      Promise.all(records.map((record) => this.server.lastKnownId(record, this.signal))),
      call(socket, "pane.list", {}, this.signal),
      call(socket, "tab.list", {}, this.signal),
    ]);
    const ours = new Set(ids);
    const tabs = listed.tabs
      .filter((tab) => tab.label === tabLabel(runId) || this.claimed.has(`${stamp} ${tab.tab_id}`))
      .map(
        (tab): RunTab => ({
          tabId: tab.tab_id,
          workspaceId: tab.workspace_id,
          paneIds: panes.filter((pane) => pane.tab_id === tab.tab_id).map((pane) => pane.pane_id),
        }),
      )
      .filter((tab) => tab.paneIds.some((id) => ours.has(id)));
    for (const { tabId } of tabs) this.claimed.add(`${stamp} ${tabId}`);
    return { tabs, panes, ours, labels: new Map(listed.tabs.map((tab) => [tab.tab_id, tab.label])) };
  }

  private async even(tabId: string): Promise<void> {
    const { socket } = this.server;
    const { layout } = await call(socket, "layout.export", { tab_id: tabId }, this.signal);
    await Promise.all(
      ratiosToEven(layout.root).map((ratio) =>
        call(socket, "layout.set_split_ratio", { tab_id: tabId, ...ratio }, this.signal),
      ),
    );
  }
}
