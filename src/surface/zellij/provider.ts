import { setMaxListeners } from "node:events";
import { setTimeout as pause } from "node:timers/promises";
import { messageOf } from "../../core/errors.js";
import { isAlive, systemTable } from "../../os/identity.js";
import { withDeadline } from "../../os/timer.js";
import { endProcess } from "../../os/tree.js";
import type { PaneFate, PaneLabel, ProviderFactory } from "../provider.js";
import { Client } from "./client.js";
import { idOf } from "./listings.js";
import { paneName } from "./names.js";
import { PaneOpener } from "./opener.js";
import { lifeOf, type PaneRecord, recordOf, toPane } from "./pane-record.js";
import { restoredAmong } from "./restored.js";
import { isRunning, type Session } from "./session.js";
import { unlessAborted } from "./shared-call.js";
import { Turns } from "./turns.js";
import { runsPrograms } from "./view-process.js";

const POLL_MS = 2;
/** For calls that go on although nobody waits for them. */
const BACKGROUND_DEADLINE_MS = 15_000;

export const createZellijProvider: ProviderFactory = (env, warn) => {
  const table = systemTable();
  const clients = new Map<string, Client>();
  const swept = new Set<Client>();
  const disposed = new AbortController();
  setMaxListeners(0, disposed.signal);
  /** Each open has to see the panes of the one before, and no session may be ended under it. */
  const turns = new Turns();
  const opener = new PaneOpener(env, clientOf);

  function clientOf(session: Session): Client {
    const client = clients.get(lifeOf(session)) ?? new Client(session, env);
    clients.set(lifeOf(session), client);
    return client;
  }

  const isOpen = ({ view, session }: PaneRecord): boolean => isAlive(view, table) && isRunning(session);

  const inBackground = <T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    withDeadline("zellij", BACKGROUND_DEADLINE_MS, call, disposed.signal);

  /** Once for each session, and only when it has a pane of ours, since a session ends with its last pane. */
  async function closeRestored(client: Client, ids: string[]): Promise<void> {
    if (swept.has(client)) return;
    swept.add(client);
    for (const id of ids) await inBackground((signal) => client.act(["close-pane", "--pane-id", id], signal));
  }

  /** A failed call proves nothing. Only an answer shows that the server lives, and only its process that it does not. */
  async function inspect({ id, session, view }: PaneRecord, signal: AbortSignal): Promise<PaneFate> {
    if (!isRunning(session)) return "mux-dead";
    const enough = new AbortController();
    let hasAnswered = false;
    clientOf(session)
      .tabs.ask(enough.signal)
      .then(
        () => {
          hasAnswered = true;
        },
        (error) => {
          if (!enough.signal.aborted && isRunning(session))
            warn(`Zellij did not say what became of pane ${id}.`, error);
        },
      );
    try {
      for (; isRunning(session); await pause(POLL_MS)) {
        if (hasAnswered) return isAlive(view, table) ? "alive" : "pane-closed";
        if (signal.aborted) return "unknown";
      }
      return "mux-dead";
    } finally {
      enough.abort();
    }
  }

  /** The pane closes with its view. Ending that needs no answer from the server, and cannot hit another's pane. */
  async function close({ view, session, attachCommand }: PaneRecord, signal: AbortSignal): Promise<void> {
    await endProcess(table, view, 0);
    if (!attachCommand) return;
    // With no client attached, a session outlives its last pane.
    await turns.take(signal, async () => {
      if (!isRunning(session) || runsPrograms(session.server.pid)) return;
      await clientOf(session)
        .endSession(signal)
        .catch((error) => {
          if (isRunning(session)) throw error;
        });
    });
  }

  async function label(pane: PaneRecord, text: PaneLabel, signal: AbortSignal): Promise<void> {
    const client = clientOf(pane.session);
    await client.act(["rename-pane", "--pane-id", pane.id, "--", paneName(text)], signal);
    if (pane.tab !== "pane") return;
    // If the pane has been moved, its tab has closed, and another may have that tab's id.
    if ((await client.panes(signal)).some((row) => idOf(row) === pane.id && row.tab_id === pane.tabId))
      await client.act(["rename-tab-by-id", String(pane.tabId), "--", paneName(text)], signal);
  }

  return {
    name: "zellij",
    async open(request, { signal }) {
      const pane = await turns.take(signal, () => opener.open(request, signal));
      closeRestored(clientOf(pane.session), restoredAmong(opener.lastSeen)).catch((error) => {
        if (!disposed.signal.aborted) warn("A resurrected pane could not be closed.", error);
      });
      return toPane(pane);
    },
    adopt: (pane) => opener.adopt(recordOf(pane)),
    inspect: (pane, { signal }) => inspect(recordOf(pane), signal),
    close: (pane, { signal }) => close(recordOf(pane), signal),
    async label(pane, text, { signal }) {
      const record = recordOf(pane);
      if (!isOpen(record)) return;
      // A label is sent only once, so one that is late, as behind several new panes, is still worth showing.
      await unlessAborted(
        inBackground((later) => label(record, text, later)),
        signal,
      ).catch((error) => {
        if (isOpen(record)) throw error;
      });
    },
    async focus(pane, { signal }) {
      await clientOf(recordOf(pane).session)
        .act(["focus-pane-id", pane.id], signal)
        .catch((error) => {
          if (!messageOf(error).includes("already focused")) throw error;
        });
    },
    async hasFocus(pane, { signal }) {
      return (await clientOf(recordOf(pane).session).focusedPanes.ask(signal)).includes(pane.id);
    },
    dispose() {
      disposed.abort();
      for (const client of clients.values()) client.dispose();
    },
  };
};
