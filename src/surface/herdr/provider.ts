import { setMaxListeners } from "node:events";
import type { Environment } from "../../core/team.js";
import type {
  CallOptions,
  Pane,
  PaneFate,
  PaneLabel,
  PaneRequest,
  ProviderFactory,
  SurfaceProvider,
  Warn,
} from "../provider.js";
import { call, HerdrError, inTime, tolerate } from "./client.js";
import { Opener } from "./opener.js";
import { type PaneRecord, toPane, toRecord } from "./pane-record.js";
import { HerdrServer, type Whereabouts } from "./server.js";
import { Sidebar } from "./sidebar.js";
import { attachCommand, herdrSocketPath, isInsideHerdr } from "./socket-path.js";
import { Tabs } from "./tabs.js";
import { plain } from "./text.js";
import { WorkspaceGuard } from "./workspace-guard.js";

/**
 * Everything that is kept for one socket path. An earlier runner's pane may be on a different socket from the caller's.
 */
interface Link {
  server: HerdrServer;
  tabs: Tabs;
  sidebar: Sidebar;
  guard: WorkspaceGuard;
}

/** Lifts the signal's limit on listeners. A survey of many panes adds more than Node allows without a warning. */
function shared(signal: AbortSignal): AbortSignal {
  setMaxListeners(0, signal);
  return signal;
}

class HerdrProvider implements SurfaceProvider {
  readonly name = "herdr";
  private readonly lifetime = new AbortController();
  private readonly links = new Map<string, Link>();
  private readonly opener: Opener;
  private readonly warn: Warn;

  constructor(
    private readonly callerEnv: Environment,
    warn: Warn,
  ) {
    // Calls that `dispose` cuts short have not failed, so they give no warning.
    this.warn = (message, error) => {
      if (!this.lifetime.signal.aborted) warn(message, error);
    };
    const { server } = this.link(herdrSocketPath(callerEnv));
    this.opener = new Opener(server, callerEnv, shared(this.lifetime.signal));
  }

  async open(request: PaneRequest, { signal }: CallOptions): Promise<Pane> {
    const record = await this.opener.open(request, shared(signal));
    const { server, tabs, sidebar, guard } = this.link(record.socket);
    server.remember(record);
    guard.track(record);
    if (request.layout === "tiled") tabs.place(record);
    sidebar
      .show(record, request.label, this.lifetime.signal)
      .catch((error) => this.warn("A new pane could not be shown in herdr's sidebar.", error));
    const pane = toPane(record);
    return isInsideHerdr(this.callerEnv) ? pane : { ...pane, attachCommand: attachCommand(this.callerEnv) };
  }

  async inspect(pane: Pane, { signal }: CallOptions): Promise<PaneFate> {
    const record = toRecord(pane);
    if (!record) return "unknown";
    const { server } = this.link(record.socket);
    return server.fateOf(record, shared(signal)).catch((error) => {
      this.warn(`herdr did not say what became of pane ${pane.id}.`, error);
      return "unknown";
    });
  }

  async close(pane: Pane, { signal }: CallOptions): Promise<void> {
    const record = toRecord(pane);
    if (!record) return;
    const { tabs, sidebar, guard } = this.link(record.socket);
    sidebar.forget(record);
    guard.track(record);
    await this.tell(record, "pane.close", signal).finally(() => guard.forget(record));
    tabs.remove(record);
  }

  async label(pane: Pane, label: PaneLabel, { signal }: CallOptions): Promise<void> {
    const record = toRecord(pane);
    if (!record) return;
    const { tabs, sidebar } = this.link(record.socket);
    await Promise.all([
      sidebar.show(record, label, shared(signal)),
      record.layout === "windows" && tabs.name(record, label.task, signal),
    ]);
  }

  adopt(pane: Pane): void {
    const record = toRecord(pane);
    if (!record) return;
    const { server, tabs, sidebar, guard } = this.link(record.socket);
    server.remember(record);
    guard.track(record);
    tabs.adopt(record);
    sidebar
      .adopt(record)
      .catch((error) => this.warn("A pane's state could not be read from herdr's sidebar.", error));
  }

  async focus(pane: Pane, { signal }: CallOptions): Promise<void> {
    const record = toRecord(pane);
    if (record && (await this.tell(record, "pane.focus", signal))) return;
    throw new HerdrError("gone", `herdr's pane ${pane.id} is gone.`, "Use `paneward attach TASK` instead.");
  }

  async hasFocus(pane: Pane, { signal }: CallOptions): Promise<boolean> {
    const record = toRecord(pane);
    const found = record && (await this.link(record.socket).server.locateQuickly(record, shared(signal)));
    if (!record || found?.fate !== "alive") return false;
    return (await call(record.socket, "pane.get", { pane_id: found.paneId }, signal)).pane.focused;
  }

  async notify(pane: Pane, text: string, { signal }: CallOptions): Promise<void> {
    const record = toRecord(pane);
    if (!record) return;
    const body = plain(text.replace(/^paneward: /, ""));
    await call(record.socket, "notification.show", { title: "paneward", body }, signal);
  }

  dispose(): void {
    this.lifetime.abort();
  }

  /** Calls a method on the pane if it provably runs our view. False if it is gone. */
  private async tell(
    record: PaneRecord,
    method: "pane.close" | "pane.focus",
    signal: AbortSignal,
  ): Promise<boolean> {
    const { server, guard } = this.link(record.socket);
    const send = async (found: Whereabouts): Promise<boolean> => {
      if (found.fate === "unknown") {
        throw new HerdrError("unknown", `herdr at ${record.socket} does not say where pane ${record.id} is.`);
      }
      if (found.fate !== "alive") return false;
      if (method === "pane.close") await inTime(record.socket, guard.secure(), signal);
      const reply = call(record.socket, method, { pane_id: found.paneId }, signal);
      return (await reply.catch(tolerate("pane_not_found"))) !== null;
    };
    const told = await send(await server.locateQuickly(record, shared(signal))).catch(
      tolerate("hung_up", "server_unavailable", "ENOENT", "ECONNREFUSED"),
    );
    // A request can be lost in a hand-off or in the server's death. `locate` waits to see which of the two happened.
    return told ?? send(await server.locate(record, signal));
  }

  private link(socket: string): Link {
    let link = this.links.get(socket);
    if (!link) {
      const server = new HerdrServer(socket);
      const { signal } = this.lifetime;
      link = {
        server,
        tabs: new Tabs(server, signal, this.warn),
        sidebar: new Sidebar(server, signal, this.warn),
        guard: new WorkspaceGuard(server, signal, this.warn),
      };
      this.links.set(socket, link);
    }
    return link;
  }
}

export const createHerdrProvider: ProviderFactory = (callerEnv, warn) => new HerdrProvider(callerEnv, warn);
