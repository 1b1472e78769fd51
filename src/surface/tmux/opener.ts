import { quoteCommand } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";
import type { Pane, PaneRequest } from "../provider.js";
import { type TmuxCaller, tmuxCallerOf } from "./caller.js";
import { INSTALL_TMUX, runTmux, TmuxError } from "./client.js";
import { labelCommands, windowCommands } from "./labels.js";
import { hasRoom, ifOurs, isRowOf, type PaneRow, parseRows, ROW_FORMAT } from "./panes.js";

const DETACHED_SIZE = ["-x", "160", "-y", "48"];

function checkVersion(version: string): void {
  const [, major, minor] = /(\d+)\.(\d+)/.exec(version) ?? [];
  if (Number(major) * 100 + Number(minor) < 302)
    throw new Error(`tmux ${version} is too old. ${INSTALL_TMUX}`);
}

/** Decides where each of a run's panes goes, and opens it there. */
export class PaneOpener {
  readonly #env: Environment;
  readonly #caller: TmuxCaller | null;
  #panes: Pane[] = [];
  #opened = false;
  /** The session that the run's windows go to. */
  #home: { server: string; session: string; attachCommand?: string } | null = null;

  constructor(env: Environment) {
    this.#env = env;
    this.#caller = tmuxCallerOf(env);
  }

  adopt(pane: Pane): void {
    this.#panes.push(pane);
  }

  #run(commands: string[][], signal: AbortSignal): Promise<string> {
    return runTmux(this.#caller?.socket ?? null, commands, this.#env, signal);
  }

  async #list(signal: AbortSignal): Promise<PaneRow[]> {
    try {
      return parseRows(await this.#run([["list-panes", "-a", "-F", ROW_FORMAT]], signal));
    } catch (error) {
      // A server is started only for a caller who asked for tmux from outside it. A killed server is never started
      // again.
      const empty = error instanceof TmuxError && /no current target|no sessions/.test(error.message);
      if (empty || (error instanceof TmuxError && !this.#caller && !this.#opened)) return [];
      throw error;
    }
  }

  #findHome(rows: PaneRow[]): string | null {
    const home = this.#home;
    if (rows.some((row) => row.server === home?.server && row.session === home.session))
      return home?.session ?? null;
    const theirs = rows.filter((row) => row.server.startsWith(`${this.#caller?.serverPid}-`));
    const inCallersPane = theirs.filter((row) => row.id === this.#env.TMUX_PANE);
    const inSession = (row: PaneRow): boolean => row.session === this.#caller?.session;
    const row = inCallersPane.find(inSession) ?? inCallersPane[0] ?? theirs.find(inSession);
    this.#home = row ? { server: row.server, session: row.session } : null;
    return row?.session ?? null;
  }

  async #create(command: string[], argv: string[], then: string[][], signal: AbortSignal): Promise<PaneRow> {
    // tmux hands a command of one word to the user's shell, and runs a longer one directly.
    const direct = argv.length > 1 ? argv : ["/usr/bin/env", ...argv];
    const [row] = parseRows(
      await this.#run([[...command, "-d", "-P", "-F", ROW_FORMAT, "--", ...direct], ...then], signal),
    );
    if (!row) throw new TmuxError("tmux opened no pane, and gave no reason");
    return row;
  }

  async #split(ours: PaneRow[], argv: string[], signal: AbortSignal): Promise<PaneRow | null> {
    const window = ours.find((row) => hasRoom(row.window))?.window.id;
    const [largest] = ours.filter((row) => row.window.id === window).sort((a, b) => b.cells - a.cells);
    if (!largest) return null;
    const tile = ["select-layout", "-t", largest.id, "tiled"];
    return this.#create(["split-window", "-t", largest.id], argv, [tile], signal).catch((error) => {
      // The window has just vanished or filled up, so another is made.
      if (error instanceof TmuxError && /no space|can't find|no such/.test(error.message)) return null;
      throw error;
    });
  }

  async #newSession(name: string, argv: string[], signal: AbortSignal, suffix = ""): Promise<PaneRow> {
    const session = name + suffix;
    // The option is set in the same call, or a user's `destroy-unattached on` would end the session at once.
    const keep = ["set-option", "-t", `=${session}:`, "destroy-unattached", "off"];
    try {
      const row = await this.#create(
        ["new-session", "-s", session, "-n", name, ...DETACHED_SIZE],
        argv,
        [keep],
        signal,
      );
      const server = this.#caller || this.#env.TMUX_TMPDIR ? ["-S", row.socket] : [];
      const attachCommand = quoteCommand(["tmux", ...server, "attach", "-t", session]);
      this.#home = { server: row.server, session: row.session, attachCommand };
      return row;
    } catch (error) {
      if (suffix || !(error instanceof TmuxError && /duplicate session/.test(error.message))) throw error;
      return this.#newSession(name, argv, signal, `-${Math.random().toString(36).slice(2, 6)}`);
    }
  }

  /** Calls must not overlap, because each call has to see the panes that the previous call opened. */
  async open({ runId, argv, label, layout }: PaneRequest, signal: AbortSignal): Promise<Pane> {
    const rows = await this.#list(signal);
    if (rows[0]) checkVersion(rows[0].version);
    this.#panes = this.#panes.filter((pane) => rows.some((row) => isRowOf(pane, row)));
    // A pane that the user has moved into a window of their own does not make that window ours.
    const isHome = (row: PaneRow) =>
      this.#panes.find((pane) => isRowOf(pane, row) && pane.data?.window === row.window.id);
    const ours = rows.filter(isHome);

    const name = `paneward-${runId.replace(/[^\w-]/g, "_")}`;
    const session = this.#findHome(rows);
    const split = layout === "tiled" ? await this.#split(ours, argv, signal) : null;
    const beside = session ?? ours[0]?.session;
    const row =
      split ??
      (beside
        ? await this.#create(["new-window", "-t", `${beside}:`, "-n", name], argv, [], signal)
        : await this.#newSession(name, argv, signal));

    const attachCommand = this.#home ? this.#home.attachCommand : this.#panes[0]?.attachCommand;
    const pane: Pane = {
      id: row.id,
      server: row.server,
      data: {
        runId,
        socket: row.socket,
        pid: row.pid,
        window: row.window.id,
        ...(layout === "windows" ? { ownWindow: 1 } : {}),
      },
      ...(attachCommand ? { attachCommand } : {}),
    };
    this.#panes.push(pane);
    this.#opened = true;
    const decorations = [...(split ? [] : windowCommands(pane)), ...labelCommands(pane, label)];
    await this.#run([ifOurs(pane, decorations)], signal);
    return pane;
  }
}
