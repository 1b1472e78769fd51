import { setTimeout as pause } from "node:timers/promises";
import { refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import type { ProcessIdentity } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { inheritedEnv } from "../effects/worker-env.js";
import { lockHolder } from "../journal/lock.js";
import type { RunStore } from "../journal/store.js";
import { connectKeeper, type KeeperClient, KeeperGone } from "../keeper/client.js";
import { PROTOCOL, type ViewRecord } from "../keeper/protocol.js";
import { systemTable } from "../os/identity.js";
import { DeadlineError, withDeadline } from "../os/timer.js";
import { endProcess } from "../os/tree.js";
import { errorFrom } from "../wire/messages.js";

const HELLO_DEADLINE_MS = 20_000;
const SHUTDOWN_DEADLINE_MS = 5000;

/** After this many deaths of keepers within `DEATHS_WINDOW_MS`, no new keeper is started. */
const MAX_DEATHS = 10;
const DEATHS_WINDOW_MS = 5000;

/** The runner's connection to the run's keeper, whichever process that is by now. */
export class KeeperLink {
  /** The caller's environment as workers inherit it. A keeper that outlived a runner has the original. */
  env: Environment;
  #client: KeeperClient | null = null;
  #deathsAtMs: number[] = [];
  readonly #store: RunStore;
  readonly #firstKeeper: ProcessIdentity | null;

  constructor(store: RunStore, callerEnv: Environment, firstKeeper: ProcessIdentity | null) {
    this.#store = store;
    this.#firstKeeper = firstKeeper;
    this.env = inheritedEnv(callerEnv);
  }

  get connected(): boolean {
    return this.#client !== null;
  }

  readonly client = (): KeeperClient => {
    if (!this.#client) throw new KeeperGone();
    return this.#client;
  };

  #refuse(code: string, message: string): Error {
    const pid = lockHolder(this.#store.runDir, "keeper")?.pid;
    return refusal(code, message, `${pid ? `kill -9 ${pid}; ` : ""}${commandFor(this.#store, "resume")}`);
  }

  #countDeath(): void {
    const nowMs = performance.now();
    this.#deathsAtMs = [...this.#deathsAtMs.filter((atMs) => nowMs - atMs < DEATHS_WINDOW_MS), nowMs];
  }

  /** Connects to the keeper, starting one if needed. Returns the keeper's live views. */
  async connect(hooks: {
    onViewClosed: (viewId: string) => void;
    onDiskFull: (error: Error) => void;
    onLost: () => void;
  }): Promise<ViewRecord[]> {
    while (this.#deathsAtMs.length < MAX_DEATHS) {
      const client = await connectKeeper(this.#store, this.env, this.#firstKeeper);
      try {
        const hello = await withDeadline("The keeper", HELLO_DEADLINE_MS, () =>
          client.call("hello", { env: this.env }),
        );
        if (hello.protocol !== PROTOCOL)
          throw this.#refuse("keeper_mismatch", "The run's keeper is of another paneward version.");
        this.env = hello.env;
        this.#client = client;
        client.onViewClosed = hooks.onViewClosed;
        client.onDiskFull = hooks.onDiskFull;
        if (hello.diskFull) hooks.onDiskFull(errorFrom(hello.diskFull));
        void client.closed.then(() => {
          if (this.#client !== client) return;
          this.#client = null;
          this.#countDeath();
          hooks.onLost();
        });
        return hello.views;
      } catch (error) {
        client.close();
        if (error instanceof DeadlineError) throw this.#refuse("keeper_unreachable", `${error.message}.`);
        if (!(error instanceof KeeperGone)) throw error;
        this.#countDeath();
      }
    }
    throw this.#refuse("keeper_failed", `The keeper keeps dying; see keeper.log in ${this.#store.runDir}.`);
  }

  /** Leaves the keeper to look after the workers. */
  close(): void {
    this.#client?.close();
    this.#client = null;
  }

  /** Returns once the keeper and its views are gone. */
  async shutDown(): Promise<void> {
    const { runDir } = this.#store;
    const client = this.#client;
    this.#client = null;
    // The keeper answers by exiting, which makes the call fail.
    await withDeadline("The keeper", SHUTDOWN_DEADLINE_MS, () => client?.call("shutdown", {})).catch(
      () => {},
    );
    client?.close();
    await pause(1);
    const keeper = lockHolder(runDir, "keeper");
    if (keeper) await endProcess(systemTable(), keeper, 0);
  }
}
