import { setTimeout as pause } from "node:timers/promises";
import { systemTable } from "../../os/identity.js";
import type { Pane, PaneFate, ProviderFactory } from "../provider.js";
import { runTmux, TmuxError } from "./client.js";
import { labelCommands, noticeCommands } from "./labels.js";
import { PaneOpener } from "./opener.js";
import { ifOurs, isRowOf, type PaneRow, parseRows, ROW_FORMAT } from "./panes.js";

const POLL_MS = 2;

export const createTmuxProvider: ProviderFactory = (env, warn) => {
  const opener = new PaneOpener(env);
  const table = systemTable();
  let lastOpen: Promise<unknown> = Promise.resolve();

  const run = (pane: Pane, commands: string[][], signal: AbortSignal): Promise<string> =>
    runTmux(String(pane.data?.socket), commands, env, signal);

  const serverLives = (pane: Pane): boolean =>
    /^tmux/.test(table.get(Number.parseInt(pane.server, 10))?.name ?? "");

  /** Acts on the pane only if it is still ours. A pane that has gone is no error. */
  async function act(pane: Pane, commands: string[][], signal: AbortSignal): Promise<void> {
    try {
      await run(pane, [ifOurs(pane, commands)], signal);
    } catch (error) {
      const gone = /can't find|no such pane|no server running|No such file|server exited|no current target/;
      if (!(error instanceof TmuxError && gone.test(error.message))) throw error;
    }
  }

  async function inspect(pane: Pane, signal: AbortSignal): Promise<PaneFate> {
    let rows: PaneRow[] = [];
    // Only the server's process shows whether the server is dead. A failed call proves nothing, since a healthy server
    // also refuses a client of another version.
    for (let waitedMs = 0; serverLives(pane); waitedMs += POLL_MS) {
      if (rows[0]?.server === pane.server) {
        return rows.some((row) => isRowOf(pane, row) && !row.dead) ? "alive" : "pane-closed";
      }
      if (signal.aborted) return "unknown";
      if (waitedMs === 0) {
        run(pane, [["list-panes", "-a", "-F", ROW_FORMAT]], signal).then(
          (printed) => {
            rows = parseRows(printed);
          },
          (error) => {
            if (serverLives(pane)) warn(`tmux did not say what became of pane ${pane.id}.`, error);
          },
        );
      }
      await pause(POLL_MS);
    }
    return "mux-dead";
  }

  return {
    name: "tmux",
    open(request, { signal }) {
      const opening = lastOpen.then(() => opener.open(request, signal));
      lastOpen = opening.catch(() => {});
      return opening;
    },
    adopt: (pane) => opener.adopt(pane),
    inspect: (pane, { signal }) => inspect(pane, signal),
    close: (pane, { signal }) => act(pane, [["kill-pane", "-t", pane.id]], signal),
    label: (pane, label, { signal }) => act(pane, labelCommands(pane, label), signal),
    async focus(pane, { signal }) {
      await act(
        pane,
        [
          ["select-window", "-t", pane.id],
          ["select-pane", "-t", pane.id],
        ],
        signal,
      );
    },
    async hasFocus(pane, { signal }) {
      const format = "#{pane_active} #{window_active_clients}";
      return /^1 [1-9]/.test(await run(pane, [["display-message", "-p", "-t", pane.id, format]], signal));
    },
    async notify(pane, text, { signal }) {
      await act(pane, noticeCommands(pane, text), signal).catch((error) => {
        // Nobody is attached, so there is nobody to tell.
        if (!(error instanceof TmuxError && /no current client/.test(error.message))) throw error;
      });
    },
  };
};
