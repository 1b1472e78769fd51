import { randomBytes } from "node:crypto";
import { onPaneLost } from "../core/decide/degrade.js";
import { messageOf } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { AttemptKey, Draft } from "../core/events/index.js";
import { pane as paneShape } from "../core/events/shapes.js";
import { isRevoked, remainsOf } from "../core/stage.js";
import type { Attempt, LossCause } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { probeJournal } from "../journal/probe.js";
import type { RunStore } from "../journal/store.js";
import { type KeeperClient, KeeperGone } from "../keeper/client.js";
import type { ViewRecord } from "../keeper/protocol.js";
import { ownProgram } from "../os/own-programs.js";
import { withDeadline } from "../os/timer.js";
import { Labeller, labelOf } from "../surface/labeller.js";
import { PanePool } from "../surface/pane-pool.js";
import type { CallOptions, Pane, SurfaceProvider } from "../surface/provider.js";
import type { Surfaces } from "../surface/surfaces.js";
import { keeperSocket } from "../wire/socket-folder.js";

const OPEN_DEADLINE_MS = 5000;
/** Added to the deadline for each pane that is still opening, since providers open one pane at a time. */
const QUEUED_OPEN_MS = 250;
const INSPECT_DEADLINE_MS = 500;
const FOCUS_DEADLINE_MS = 1000;
const CALL_DEADLINE_MS = 2000;

/** A multiplexer's server may hold old values of these variables, which can slow or break a view's start. */
const VIEW_PREFIX = ["/usr/bin/env", "-u", "NODE_OPTIONS", "-u", "NODE_EXTRA_CA_CERTS"];

export interface ControllerHost {
  store: RunStore;
  surfaces: Surfaces;
  env(): Environment;
  keeper(): KeeperClient;
  record(events: Draft[]): void;
  warn(message: string, error: unknown): void;
}

type PaneRef = Pick<ViewRecord, "provider" | "pane">;

function checkPane(reply: unknown): Pane {
  const { data, error } = paneShape().safeParse(reply);
  if (data) return data;
  const field = error.issues[0]?.path[0];
  throw new Error(`open() gave ${field === undefined ? "no pane" : `a pane with no valid ${String(field)}`}`);
}

/** One per run: gives attempts their panes, and finds out what a lost pane means. */
export class Controller {
  readonly #host: ControllerHost;
  readonly #pool: PanePool;
  readonly #labeller: Labeller;
  readonly #ending = new AbortController();
  readonly #closing = new Set<Promise<unknown>>();

  constructor(host: ControllerHost) {
    const { state, setup } = host.store;
    this.#host = host;
    this.#pool = new PanePool(state, setup.team.keepFailedPanes, {
      hasFocus: (view) =>
        this.#call(view, "hasFocus", (p, options) => p.hasFocus?.(view.pane, options), FOCUS_DEADLINE_MS),
      lastKey: ({ viewId }) => host.keeper().callIfKnown("last-key", { viewId }),
    });
    this.#labeller = new Labeller(state, async (view, label) => {
      if (this.#pool.views.has(view.viewId))
        await this.#call(view, "label", (p, options) => p.label?.(view.pane, label, options));
    });
  }

  /** Calls a pane's provider. If the call throws or hangs, a warning is logged and the answer is undefined. */
  async #call<T>(
    { provider: name }: PaneRef,
    what: string,
    call: (provider: SurfaceProvider, options: CallOptions) => T | Promise<T>,
    deadlineMs = CALL_DEADLINE_MS,
  ): Promise<T | undefined> {
    const provider = this.#host.surfaces.named(name);
    if (!provider) return undefined;
    try {
      return await withDeadline(name, deadlineMs, (signal) => call(provider, { signal }));
    } catch (error) {
      this.#host.warn(`The surface's ${what} call failed.`, error);
      return undefined;
    }
  }

  #closePane(ref: PaneRef): void {
    const closing = this.#call(ref, "close", (provider, options) => provider.close(ref.pane, options));
    this.#closing.add(closing);
    void closing.then(() => this.#closing.delete(closing));
  }

  /** Takes over the panes of a keeper that has just been connected. The panes of an earlier keeper are dead. */
  adopt(views: ViewRecord[]): void {
    for (const viewId of this.#pool.views.keys()) this.viewClosed(viewId);
    for (const view of views) this.#pool.views.set(view.viewId, view);
    this.reintroduce();
  }

  /**
   * Tells the providers about the live panes, since a provider may be new. Labels are sent again, since some may have
   * been missed.
   */
  reintroduce(): void {
    for (const view of this.#pool.views.values()) {
      void this.#call(view, "adopt", (provider) => provider.adopt?.(view.pane));
      this.#labeller.forget(view);
    }
  }

  /** Closes the pane of a view that has gone, since some multiplexers keep dead panes on show. */
  viewClosed(viewId: string): void {
    const view = this.#pool.views.get(viewId);
    this.#pool.views.delete(viewId);
    if (view) this.#closePane(view);
  }

  async #open(provider: SurfaceProvider, key: AttemptKey): Promise<ViewRecord> {
    const { store } = this.#host;
    const keeper = this.#host.keeper();
    const viewId = randomBytes(9).toString("hex");
    const argv = [
      ...VIEW_PREFIX,
      ...ownProgram("view.cjs", this.#host.env()),
      keeperSocket(store.socketFolder),
      viewId,
    ];
    const label = labelOf(store.state, { shows: key });
    const request = { runId: store.runId, argv, label, layout: store.setup.team.layout };
    const deadlineMs = OPEN_DEADLINE_MS + QUEUED_OPEN_MS * this.#pool.opening++;
    const arrival = keeper.call("expect-view", { viewId, deadlineMs });
    let opened: Promise<PaneRef> | undefined;
    try {
      const opening = withDeadline(
        provider.name,
        deadlineMs,
        (signal) => {
          opened = (async () => ({
            provider: provider.name,
            pane: checkPane(await provider.open(request, { signal })),
          }))();
          return opened;
        },
        this.#ending.signal,
      );
      const [ref, { connected }] = await Promise.all([opening, arrival]);
      if (!connected) throw new Error(`the pane's view did not connect in ${deadlineMs} ms`);
      const view = { viewId, ...ref, shows: key };
      this.#pool.views.set(viewId, view);
      this.#labeller.opened(view, label);
      return view;
    } catch (error) {
      // The pane may have opened, or may still open. The keeper turns its view away, and the pane is closed.
      opened?.then(
        (ref) => this.#closePane(ref),
        () => {},
      );
      await keeper.call("drop-view", { viewId, linger: false });
      throw error;
    } finally {
      this.#pool.opening--;
    }
  }

  /** Finds the attempt a pane if it should have one. Calls `use` with the pane's view, or with null for headless. */
  async place(
    attempt: Attempt,
    use: (view: ViewRecord | null) => Promise<{ viewGone: boolean }>,
    signal: AbortSignal,
  ): Promise<void> {
    const { store, surfaces, record } = this.#host;
    const key = { taskId: attempt.taskId, attempt: attempt.attempt };
    const fail = (reason: string): void => record([attemptEvent(key, "surface.spawn_failed", { reason })]);
    while (attempt.wantsPane && surfaces.current && !store.state.surface.lockout && !signal.aborted) {
      const idle = await this.#pool.take(key);
      if (signal.aborted) break;
      const view =
        idle ??
        (await this.#open(surfaces.current, key).catch((error) => {
          if (error instanceof KeeperGone) throw error;
          if (!signal.aborted) fail(messageOf(error));
          return null;
        }));
      if (!view || signal.aborted) break;
      const { provider, pane } = view;
      record([
        attemptEvent(key, "surface.spawned", { provider, paneId: pane.id, pane, reused: idle !== null }),
      ]);
      if (!(await use(view)).viewGone) return;
      this.viewClosed(view.viewId);
      // If an idle pane had closed, that is no failure, and the loop tries another pane.
      if (!idle) fail("the pane closed before its worker started");
    }
    if (!signal.aborted) await use(null);
  }

  async #causeOf({ pane, surface }: Attempt): Promise<LossCause> {
    if (!pane) return "unknown";
    const ref = { provider: surface, pane };
    const fate = await this.#call(
      ref,
      "inspect",
      (provider, options) => provider.inspect(pane, options),
      INSPECT_DEADLINE_MS,
    );
    // A pane that is still listed has lost its view, which counts the same as a closed pane.
    return fate === "mux-dead"
      ? fate
      : fate === "alive" || fate === "pane-closed"
        ? "pane-closed"
        : "unknown";
  }

  /** Gives a hung-up worker the classify window to complete, and records the loss if it does not. */
  async classify(attempt: Attempt, signal: AbortSignal): Promise<void> {
    const { store, record } = this.#host;
    const { hangUp, taskId } = attempt;
    const cause = this.#causeOf(attempt);
    if (hangUp && !hangUp.continues && !isRevoked(attempt) && !remainsOf(attempt)) {
      const { classifyWindowMs } = store.state.policy;
      const windowMs = Math.min(classifyWindowMs, hangUp.atMs + classifyWindowMs - Date.now());
      const where = { journal: store.journal, fromOffset: store.offset };
      await probeJournal({
        ...where,
        runId: store.runId,
        taskId,
        attempt: attempt.attempt,
        windowMs,
        signal,
      });
    }
    const known = await cause;
    // After this sync, the state has whatever the probe saw. If the worker completed, no loss is recorded.
    store.sync();
    if (!signal.aborted) record(onPaneLost(attempt, known));
  }

  refreshLabels(): void {
    for (const view of this.#pool.views.values()) this.#labeller.refresh(view);
  }

  /** Uses the multiplexer's own way of getting attention, if the run has a pane in one. */
  async notify(text: string): Promise<void> {
    const [view] = this.#pool.views.values();
    if (view)
      await this.#call(view, "notify", (provider, options) => provider.notify?.(view.pane, text, options));
  }

  /** Stops opening panes, and leaves the live ones to the next runner. */
  release(): void {
    this.#ending.abort(new Error("the runner is leaving"));
    this.#pool.views.clear();
  }

  /** Closes the run's panes, as far as their servers answer. Panes that are kept for a person to read stay open. */
  async close(): Promise<void> {
    const views = [...this.#pool.views.values()];
    const kept = views.filter((view) => this.#pool.lingers(view));
    this.release();
    for (const view of views) if (!kept.includes(view)) this.#closePane(view);
    const linger = async (view: ViewRecord): Promise<void> => {
      await this.#call(view, "label", (p, options) =>
        p.label?.(view.pane, labelOf(this.#host.store.state, view), options),
      );
      await this.#host.keeper().call("drop-view", { viewId: view.viewId, linger: true });
    };
    await Promise.allSettled([...this.#closing, ...kept.map(linger)]);
  }
}
