import { setTimeout as pause } from "node:timers/promises";
import type { Environment } from "../../core/team.js";
import type { PaneRequest } from "../provider.js";
import { call, failedWith, HerdrError, inTime } from "./client.js";
import { occupantOf } from "./occupants.js";
import type { PaneRecord } from "./pane-record.js";
import type { HerdrServer, Life } from "./server.js";
import { ownTabLabel, paneTitle, tabLabel } from "./text.js";
import { findWorkspace } from "./workspace.js";

const EXEC_POLL_MS = 5;

interface Home {
  life: Life;
  workspaceId: string;
}

/** Starts views, each in a new tab of the caller's workspace. */
export class Opener {
  /** Shared by overlapping calls, which would otherwise each make a workspace on an empty server. */
  private home: { stamp: string; found: Promise<Home> } | null = null;

  constructor(
    private readonly server: HerdrServer,
    private readonly callerEnv: Environment,
    private readonly lifetime: AbortSignal,
  ) {}

  async open(request: PaneRequest, signal: AbortSignal): Promise<PaneRecord> {
    try {
      return await this.start(request, signal);
    } catch (error) {
      this.home = null;
      if (!failedWith(error, "workspace_not_found")) throw error;
      return this.start(request, signal);
    }
  }

  private async start({ runId, argv, label, layout }: PaneRequest, signal: AbortSignal): Promise<PaneRecord> {
    const { socket } = this.server;
    const { life, workspaceId } = await this.findHome(signal);
    const root = { type: "pane", command: argv, label: paneTitle(label) };
    const tab_label = layout === "windows" ? ownTabLabel(runId, label.task) : tabLabel(runId);
    const params = { workspace_id: workspaceId, tab_label, focus: false, root };
    const id = (await call(socket, "layout.apply", params, signal)).layout.root.pane_id;
    const view = argv.at(-1) ?? "";
    let occupant = await occupantOf(socket, id, signal);
    // Between fork and exec, the new process still has the server's argv, and would be mistaken for a stranger in our
    // pane.
    while (occupant?.argv && occupant.argv.at(-1) !== view) {
      await pause(EXEC_POLL_MS, undefined, { signal });
      occupant = await occupantOf(socket, id, signal);
    }
    if (!occupant) throw new HerdrError("exited", `The program in herdr's pane ${id} exited at once.`);
    return { ...life, id, socket, runId, layout, pid: occupant.pid, view };
  }

  private findHome(signal: AbortSignal): Promise<Home> {
    const stamp = this.server.stamp();
    if (this.home?.stamp !== stamp) {
      const found = Promise.all([
        this.server.life(this.lifetime),
        findWorkspace(this.server.socket, this.callerEnv, this.lifetime),
      ]).then(([life, workspaceId]) => ({ life, workspaceId }));
      this.home = { stamp, found };
    }
    return inTime(this.server.socket, this.home.found, signal);
  }
}
