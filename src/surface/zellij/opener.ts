import { setTimeout as pause } from "node:timers/promises";
import type { Environment } from "../../core/team.js";
import { isAlive, signalQuietly } from "../../os/identity.js";
import type { PaneRequest } from "../provider.js";
import { callersSessionName } from "./caller.js";
import type { Client } from "./client.js";
import { idOf, type PaneRow, type TabRow } from "./listings.js";
import { paneName, runName } from "./names.js";
import { abandonSession, attachCommandFor, newSessionName, startSession } from "./own-session.js";
import { lifeOf, type PaneRecord } from "./pane-record.js";
import { checkClientVersion } from "./program.js";
import { hasRoom, READABLE, type Size, UNWATCHED } from "./room.js";
import { findSession, isRunning, type Session } from "./session.js";
import { type Bars, barsOf, tabLayout } from "./tab-layout.js";
import { findView } from "./view-process.js";

const POLL_MS = 20;
/** Of opens that follow each other this closely, each goes by the listing that confirmed the one before. */
const LISTING_HOLDS_MS = 50;

/** The session that new panes go to. */
interface Home {
  session: Session;
  attachCommand: string | undefined;
}

/** An existing tab, or the bars of a new one. */
type Place = { tabId: number; isOurs: boolean } | { bars: Bars };

/** Decides where each of a run's panes goes, and opens it there. Calls must not overlap. */
export class PaneOpener {
  readonly #env: Environment;
  readonly #clientOf: (session: Session) => Client;
  #panes: PaneRecord[] = [];
  #home: Home | null = null;
  #isVersionChecked = false;
  #listing: { client: Client; rows: PaneRow[]; atMs: number } | null = null;

  constructor(env: Environment, clientOf: (session: Session) => Client) {
    this.#env = env;
    this.#clientOf = clientOf;
  }

  adopt(pane: PaneRecord): void {
    this.#panes.push(pane);
  }

  /** The panes of the session in which the last pane was opened, as they were then. */
  get lastSeen(): PaneRow[] {
    return this.#listing?.rows ?? [];
  }

  /** Null means that a session has to be started. */
  async #findHome(signal: AbortSignal): Promise<Home | null> {
    const name = callersSessionName(this.#env);
    if (name === null) return this.#panes[0] ?? null;
    if (!this.#home || !isRunning(this.#home.session))
      this.#home = { session: await findSession(name, this.#env, signal), attachCommand: undefined };
    return this.#home;
  }

  async #choosePlace(client: Client, { layout }: PaneRequest, signal: AbortSignal): Promise<Place> {
    const last = this.#listing;
    const isFresh = last?.client === client && performance.now() - last.atMs < LISTING_HOLDS_MS;
    const needsTab = layout === "windows" || this.#panes.length === 0;
    const [rows, knownTabs] = await Promise.all([
      isFresh ? last.rows : client.panes(signal),
      needsTab ? client.tabs.ask(signal) : null,
    ]);
    // A pane that the user has moved into a tab of their own does not make that tab ours.
    const held = this.#panes
      .filter(({ session }) => lifeOf(session) === lifeOf(client.session))
      .filter(({ id, tabId }) => rows.some((row) => idOf(row) === id && row.tab_id === tabId));
    const shared = held.find(({ tabId, tab }) => tab === "run" && hasRoom(rows, tabId, READABLE));
    if (shared && layout === "tiled") return { tabId: shared.tabId, isOurs: true };

    const tabs = knownTabs ?? (await client.tabs.ask(signal));
    const shown = tabs.find(({ active }) => active);
    if (shown) return { bars: barsOf(rows, shown.tab_id) };

    // With no client attached, a new tab has no size, and its program would run with no pane.
    const ours = held.find(({ tabId, tab }) => tab === "run" && hasRoom(rows, tabId, UNWATCHED));
    if (ours) return { tabId: ours.tabId, isOurs: true };
    const roomy = (least: Size): TabRow | undefined =>
      tabs.find(({ tab_id }) => hasRoom(rows, tab_id, least));
    const other = roomy(READABLE) ?? roomy(UNWATCHED);
    if (other) return { tabId: other.tab_id, isOurs: false };
    throw new Error(
      `No tab of the Zellij session ${client.session.name} has room, and Zellij makes no new tab until you attach to it.`,
    );
  }

  /** Zellij may report a pane that it has no place for, and may keep quiet about one that it has made. */
  async #confirm(
    client: Client,
    argv: string[],
    wasReported: boolean,
    signal: AbortSignal,
  ): Promise<Pick<PaneRecord, "id" | "tabId" | "view">> {
    for (let misses = 0; ; await pause(POLL_MS, undefined, { signal })) {
      const rows = await client.panes(signal);
      this.#listing = { client, rows, atMs: performance.now() };
      const row = rows.find(({ terminal_command }) => terminal_command?.endsWith(String(argv.at(-1))));
      const view = row && findView(argv);
      if (view) return { id: idOf(row), tabId: row.tab_id, view };
      // One listing may be the late answer to an earlier call.
      if (wasReported && !row && ++misses > 1)
        throw new Error("Zellij did not show the pane that it was asked for.");
    }
  }

  async #openIn(home: Home, request: PaneRequest, signal: AbortSignal): Promise<PaneRecord> {
    const { runId, argv, label, layout } = request;
    const client = this.#clientOf(home.session);
    const place = await this.#choosePlace(client, request, signal);
    const run = ["--no-focus", "--close-on-exit", "--", ...argv];
    const tabName = layout === "windows" ? paneName(label) : runName(runId);
    const action =
      "bars" in place
        ? ["new-tab", `--name=${tabName}`, "--layout-string", tabLayout(paneName(label), place.bars)]
        : ["new-pane", `--name=${paneName(label)}`, "--tab-id", String(place.tabId)];
    const reply = await client.act([...action, ...run], signal);
    const made = await this.#confirm(client, argv, /^(terminal_)?\d+$/.test(reply), signal);
    if ("tabId" in place) return { ...home, ...made, tab: place.isOurs ? "run" : "user" };
    return { ...home, ...made, tab: layout === "windows" ? "pane" : "run" };
  }

  async #openFirst(request: PaneRequest, signal: AbortSignal): Promise<PaneRecord> {
    const name = newSessionName(request.runId, this.#env);
    try {
      const session = await startSession(name, request, this.#env, signal);
      const made = await this.#confirm(this.#clientOf(session), request.argv, false, signal);
      return { ...made, session, tab: "run", attachCommand: attachCommandFor(session, this.#env) };
    } catch (error) {
      abandonSession(name, this.#env);
      throw error;
    }
  }

  async open(request: PaneRequest, signal: AbortSignal): Promise<PaneRecord> {
    if (!this.#isVersionChecked) await checkClientVersion(this.#env, signal);
    this.#isVersionChecked = true;
    this.#panes = this.#panes.filter(({ view, session }) => isAlive(view) && isRunning(session));
    const home = await this.#findHome(signal);
    try {
      const pane = await (home ? this.#openIn(home, request, signal) : this.#openFirst(request, signal));
      this.#panes.push(pane);
      return pane;
    } catch (error) {
      // Only a signal reaches a program that runs with no pane.
      const view = findView(request.argv);
      if (view) signalQuietly(view.pid, "SIGKILL");
      throw error;
    }
  }
}
