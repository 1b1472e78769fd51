import { existsSync, rmSync, utimesSync } from "node:fs";
import { answerInJournal } from "../broker/answer.js";
import { Broker } from "../broker/server.js";
import { advance, finalStatus } from "../core/decide/advance.js";
import { runEvent } from "../core/events/draft.js";
import type { Draft } from "../core/events/index.js";
import type { Request } from "../core/requests/schema.js";
import { pendingAsks } from "../core/select.js";
import type { FinalStatus, ProcessIdentity } from "../core/state.js";
import type { RunnerContext } from "../effects/context.js";
import { Controller } from "../effects/pane-controller.js";
import { Performer } from "../effects/performer.js";
import { Specs } from "../effects/specs.js";
import { installCommand } from "../effects/worker-env.js";
import type { JobProvider } from "../jobs/provider.js";
import { isFatal, journalLost, writeFailure } from "../journal/append.js";
import { BackgroundFlush } from "../journal/background-flush.js";
import type { RunStore } from "../journal/store.js";
import { KeeperGone } from "../keeper/client.js";
import { watchWallClock } from "../os/clock.js";
import { identify } from "../os/identity.js";
import { lastingCommand } from "../os/own-programs.js";
import { after } from "../os/timer.js";
import { changesOf, Wakeup } from "../os/watch.js";
import type { SurfaceProvider } from "../surface/provider.js";
import type { SurfaceChoice } from "../surface/registry.js";
import { type CallerPlace, Surfaces } from "../surface/surfaces.js";
import { brokerSocket, makeSocketFolder } from "../wire/socket-folder.js";
import { comeToRest } from "./come-to-rest.js";
import { createDiagnostics, logStrayErrors } from "./diagnostics.js";
import { EffectSet } from "./effect-set.js";
import { KeeperLink } from "./keeper-link.js";
import { Notifier } from "./notifier.js";

export interface RunnerOptions extends CallerPlace {
  /** Overrides the team's own choice of surface. */
  surface?: SurfaceChoice | SurfaceProvider | undefined;
  jobProviders?: Record<string, JobProvider> | undefined;
  /** Only stop what is to be stopped, and then leave the run as it is. */
  windingDown?: boolean | undefined;
  /** A keeper that is starting beside this runner. */
  keeper?: ProcessIdentity | null;
  /** False in a library user's process, where the runner must leave uncaught errors to that user. */
  ownsProcess?: boolean;
}

/** The loop: take in what has happened, decide, append, perform. Whoever makes one must hold the run's lock. */
export class Runner {
  readonly #store: RunStore;
  readonly #options: RunnerOptions;
  readonly #wakeup = new Wakeup();
  readonly #broker = new Broker(this.#wakeup.wake);
  readonly #link: KeeperLink;
  readonly #surfaces: Surfaces;
  readonly #context: RunnerContext;
  readonly #controller: Controller;
  readonly #performer: Performer;
  readonly #notifier: Notifier;
  readonly #effects: EffectSet;
  readonly #flusher: BackgroundFlush;
  readonly #clockJump = watchWallClock();
  #failure: { error: unknown } | null = null;
  #leaving = false;
  #readUpTo = 0;
  #cancelTimer = (): void => {};

  constructor(store: RunStore, options: RunnerOptions) {
    const { team } = store.setup;
    this.#store = store;
    this.#options = options;
    makeSocketFolder(store.socketFolder);
    this.#link = new KeeperLink(store, options.env, options.keeper ?? null);
    this.#surfaces = new Surfaces(options.surface ?? team.surface, options, (...args) =>
      this.#context.warn(...args),
    );
    const secrets = () => [
      this.#link.env,
      ...[...team.tasks, ...Object.values(team.agents)].map(({ env }) => env),
    ];
    const paneward = lastingCommand(options.env);
    this.#context = {
      store,
      specs: new Specs(store),
      env: () => this.#link.env,
      paneward,
      binFolder: options.windingDown ? "" : installCommand(store, paneward),
      now: () => this.#now(),
      jobProviders: options.jobProviders ?? {},
      keeper: this.#link.client,
      record: (events) => this.#record(events),
      warn: createDiagnostics(store.runDir, secrets),
    };
    if (options.ownsProcess) logStrayErrors(this.#context.warn, Object.keys(team.jobProviders).length > 0);
    this.#controller = new Controller({ ...this.#context, surfaces: this.#surfaces });
    this.#performer = new Performer(this.#context, this.#controller);
    this.#notifier = new Notifier(this.#context, this.#controller);
    this.#flusher = new BackgroundFlush(store.journal, (error) => this.#fail(writeFailure(store, error)));
    this.#effects = new EffectSet((effect, signal) => {
      this.#performer
        .perform(effect, signal)
        .catch((error) => error instanceof KeeperGone || this.#fail(error));
    });
    store.onSnapshotFailure = (error) => this.#context.warn("The snapshot could not be saved.", error);
    store.onEvent = (event) => {
      this.#notifier.see(event);
      if (event.type === "worker.completed") this.#flusher.request();
    };
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#wakeup.wake();
  }

  /**
   * The current time, for comparing with the state's times. If the wall clock has jumped, the jump is recorded first,
   * which shifts the state's times.
   */
  #now(): number {
    const byMs = this.#clockJump();
    if (byMs !== 0)
      this.#record([runEvent("clock.jumped", { byMs, count: this.#store.state.counters.jumps + 1 })]);
    return Date.now();
  }

  async #listen(): Promise<void> {
    const { socketFolder, journal, state } = this.#store;
    const onRestored = (): void => {
      if (this.#context.binFolder.startsWith(socketFolder))
        installCommand(this.#store, this.#context.paneward);
      // Workers that found no socket try again when the journal changes.
      utimesSync(journal, new Date(), new Date());
    };
    await this.#broker.listen(brokerSocket(socketFolder), {
      onRestored,
      onError: (error) => this.#fail(error),
    });
    for (const task of state.index.asking)
      for (const { id } of pendingAsks(task)) this.#broker.expectWaiter(id);
  }

  #record(events: Draft[]): void {
    if (this.#leaving) return;
    try {
      this.#store.append(events);
      this.#wakeup.wake();
    } catch (error) {
      this.#fail(error);
      throw error;
    }
  }

  /** Calls `onReady` once requests are taken. Returns when the run has ended, or this runner has left it. */
  async drive(onReady: (env: KeeperLink["env"]) => void): Promise<void> {
    try {
      await this.#listen();
      const provider = this.#options.windingDown
        ? this.#store.state.surface.provider
        : (this.#surfaces.current?.name ?? null);
      this.#store.append([runEvent("runner.started", { ...identify(process.pid), provider })]);
      // This flush starts Node's thread pool early. Node aborts if the pool is first needed after the workers have used
      // up the limit on processes.
      this.#flusher.request();
      await this.#connect();
      if (!this.#options.windingDown) await this.#performer.loadAhead(this.#options.ownsProcess ?? false);
      this.#store.saveSnapshot(true);
      onReady(this.#link.env);
      const status = await this.#loop();
      this.#stopWorking();
      if (status) await this.#finish(status);
    } catch (error) {
      this.#context.warn("The runner stopped.", error);
      this.#stopWorking();
      if (!this.#options.windingDown) await this.#notifier.gaveUp(error);
      throw error;
    } finally {
      this.#stopWorking();
      this.#notifier.leave();
      this.#controller.release();
      this.#performer.close();
      this.#surfaces.dispose();
      this.#link.close();
      this.#store.saveSnapshot(true);
      this.#broker.close();
    }
  }

  /** Makes `drive` return with the run unfinished. Its workers go on under the keeper. */
  leave(): void {
    this.#leaving = true;
    this.#wakeup.wake();
  }

  async #connect(): Promise<void> {
    const views = await this.#link.connect({
      onViewClosed: (viewId) => this.#controller.viewClosed(viewId),
      // A full disk does not fail a runner that is only stopping workers, since stopping them makes room.
      onDiskFull: (error) => this.#options.windingDown || this.#store.state.cancelling || this.#fail(error),
      onLost: () => {
        this.#performer.keeperLostAtMs = performance.now();
        // Aborts all effects. Those that are still called for begin again with the next keeper.
        this.#effects.update([]);
        this.#wakeup.wake();
      },
    });
    this.#controller.adopt(views);
    if (!this.#options.windingDown) await this.#notifier.guard();
  }

  async #loop(): Promise<FinalStatus | null> {
    const { state } = this.#store;
    for await (const _ of changesOf(this.#store.journal, undefined, this.#wakeup)) {
      if (this.#failure) throw this.#failure.error;
      if (this.#leaving) break;
      if (!this.#link.connected) await this.#connect();
      this.#step();
      const status = finalStatus(state);
      if (status) return status;
      const stopping = state.cancelling || [...state.index.active].some((task) => task.stop !== null);
      if (this.#options.windingDown && !stopping) break;
    }
    return null;
  }

  /** Decides until the state is at rest. Only then, with every intent on record, are effects performed. */
  #step(): void {
    const store = this.#store;
    store.sync();
    if (store.offset < this.#readUpTo || !existsSync(store.journal)) throw journalLost(store);
    const { isAwaited } = this.#broker;
    const windingDown = this.#options.windingDown ?? false;
    const { effects, wakeAtMs } = comeToRest(store, {
      decide: () => advance(store.state, { nowMs: this.#now(), random: Math.random, isAwaited, windingDown }),
      serve: () => this.#broker.serve((request) => this.#answer(request), isFatal),
    });
    this.#effects.update(effects);
    this.#cancelTimer();
    if (wakeAtMs !== null) this.#cancelTimer = after(wakeAtMs - Date.now(), this.#wakeup.wake);
    this.#readUpTo = store.offset;
    this.#controller.refreshLabels();
    this.#notifier.flush();
    store.saveSnapshot(false);
  }

  #answer(request: Request): unknown {
    return answerInJournal(this.#store, request, {
      nowMs: this.#now(),
      planTask: (id, input, parent) =>
        this.#context.specs.add(id, input, parent, {
          env: this.#link.env,
          jobProviders: Object.keys(this.#context.jobProviders),
        }),
      providerFor: (place) => {
        this.#surfaces.reopen(place);
        this.#controller.reintroduce();
        return this.#surfaces.current?.name ?? null;
      },
    });
  }

  #stopWorking(): void {
    this.#leaving = true;
    this.#cancelTimer();
    this.#effects.update([]);
    this.#broker.stopListening();
  }

  /** Cleans up before `run.finished` is written, so that whoever sees it finds nothing left behind. */
  async #finish(status: FinalStatus): Promise<void> {
    // Notices are sent through a pane and through the keeper, so the panes and the keeper are closed afterwards.
    await this.#notifier.finished(status);
    await this.#controller.close();
    await this.#link.shutDown();
    rmSync(this.#store.socketFolder, { recursive: true, force: true });
    this.#store.append([runEvent("run.finished", { status })]);
  }
}
