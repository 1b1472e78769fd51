import { setImmediate } from "node:timers/promises";
import type { Warn } from "../provider.js";
import { call, tolerate } from "./client.js";
import { isView, occupantOf } from "./occupants.js";
import type { PaneRecord } from "./pane-record.js";
import type { HerdrServer } from "./server.js";
import { Subscription } from "./subscription.js";

const DEPARTURES = ["pane.closed", "pane.exited", "pane.moved", "tab.closed"];

/**
 * Opens a shell in any workspace that is left with only views, to keep the workspace open. herdr closes a workspace
 * when its last pane closes. For the parent of a worktree group, herdr then asks the user or closes the whole group. A
 * view may exit at any time, so the shell is opened as soon as the user's last pane goes.
 */
export class WorkspaceGuard {
  private readonly records = new Map<string, PaneRecord>();
  private readonly watch: Subscription;
  private latest: Promise<unknown> = Promise.resolve();
  private next: Promise<void> | null = null;

  constructor(
    private readonly server: HerdrServer,
    private readonly lifetime: AbortSignal,
    warn: Warn,
  ) {
    // A failed check is only logged, because the check is repeated before any pane is closed.
    this.watch = new Subscription(server.socket, DEPARTURES, () => {
      this.secure().catch((error) => warn("herdr's workspaces could not be checked.", error));
    });
    lifetime.addEventListener("abort", () => this.watch.stop());
  }

  track(record: PaneRecord): void {
    this.records.set(record.view, record);
    if (!this.lifetime.aborted) this.watch.start();
  }

  forget(record: PaneRecord): void {
    this.records.delete(record.view);
    if (this.records.size === 0) this.watch.stop();
  }

  /** Settles once every tracked pane can close without closing its workspace. Concurrent callers share one check. */
  secure(): Promise<void> {
    this.next ??= Promise.allSettled([this.latest, setImmediate()]).then(() => {
      this.next = null;
      return this.look();
    });
    this.latest = this.next;
    return this.next;
  }

  private async look(): Promise<void> {
    const { panes } = await call(this.server.socket, "pane.list", {}, this.lifetime);
    const listed = new Set(panes.map(({ pane_id }) => pane_id));
    const ours = new Set(
      await Promise.all([...this.records.values()].map((record) => this.idOf(record, listed))),
    );
    const homes = panes.filter(({ pane_id }) => ours.has(pane_id)).map(({ workspace_id }) => workspace_id);
    for (const home of new Set(homes)) {
      const paneIds = panes.filter(({ workspace_id }) => workspace_id === home).map(({ pane_id }) => pane_id);
      if (!(await this.hasUsersPane(paneIds.filter((id) => !ours.has(id)))))
        await this.openShell(home, paneIds);
    }
  }

  /** A pane that has moved to another workspace is listed under a new id. */
  private async idOf(record: PaneRecord, listed: Set<string>): Promise<string | null> {
    const known = await this.server.lastKnownId(record, this.lifetime);
    if (known === null || listed.has(known)) return known;
    const found = await this.server.locate(record, this.lifetime);
    return found.fate === "alive" ? found.paneId : null;
  }

  /** Another run's view does not count, since that run may be closing it at this moment. */
  private async hasUsersPane(paneIds: string[]): Promise<boolean> {
    for (const paneId of paneIds) {
      const occupant = await occupantOf(this.server.socket, paneId, this.lifetime);
      if (occupant && !isView(occupant)) return true;
    }
    return false;
  }

  private async openShell(workspace_id: string, paneIds: string[]): Promise<void> {
    const { socket } = this.server;
    const { workspaces } = await call(socket, "workspace.list", {}, this.lifetime);
    const worktree = workspaces.find((workspace) => workspace.workspace_id === workspace_id)?.worktree;
    // A view is a workspace's first pane only if the workspace was made by moving that view out.
    if (!worktree && paneIds.includes(`${workspace_id}:p1`)) return;
    const params = { workspace_id, cwd: worktree?.checkout_path, focus: false };
    await call(socket, "tab.create", params, this.lifetime).catch(tolerate("workspace_not_found"));
  }
}
