import type { ProcessIdentity } from "../../core/state.js";
import type { Pane } from "../provider.js";
import type { Session } from "./session.js";

/** What the journal keeps of a pane. */
export interface PaneRecord {
  /** As in its `ZELLIJ_PANE_ID`. */
  id: string;
  session: Session;
  /** The pane's process. The pane is ours for as long as this lives, and closes when it ends. */
  view: ProcessIdentity;
  /** The tab that it was opened in. */
  tabId: number;
  /** Whom that tab was made for. The tab of one pane bears that pane's label. */
  tab: "run" | "pane" | "user";
  /** Only a session that paneward started has one. */
  attachCommand: string | undefined;
}

export const lifeOf = ({ server }: Session): string => `${server.pid}-${server.startTime}`;

export function toPane({ id, session, view, tabId, tab, attachCommand }: PaneRecord): Pane {
  const { name, server, screenThread, folder, inode } = session;
  return {
    id,
    server: lifeOf(session),
    data: {
      session: name,
      folder,
      inode,
      boot: server.boot,
      serverPid: server.pid,
      serverStart: server.startTime,
      screenThread,
      pid: view.pid,
      start: view.startTime,
      tabId,
      tab,
    },
    ...(attachCommand ? { attachCommand } : {}),
  };
}

export function recordOf({ id, data = {}, attachCommand }: Pane): PaneRecord {
  const boot = String(data.boot);
  const server = { pid: Number(data.serverPid), startTime: String(data.serverStart), boot };
  return {
    id,
    session: {
      name: String(data.session),
      server,
      screenThread: Number(data.screenThread),
      folder: String(data.folder),
      inode: String(data.inode),
    },
    view: { pid: Number(data.pid), startTime: String(data.start), boot },
    tabId: Number(data.tabId),
    tab: data.tab === "run" || data.tab === "pane" ? data.tab : "user",
    attachCommand,
  };
}
