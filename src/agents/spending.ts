import { EventEmitter, on } from "node:events";
import type { HookApi } from "../broker/worker-api.js";
import type { NextMove } from "../core/decide/budget.js";
import { codeOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { Adapter } from "./adapter.js";
import { type Follower, followAttempt, watchRecords } from "./follow.js";
import type { Plan } from "./plan.js";
import { bundledPriceList } from "./prices/bundled-list.js";
import { Pricing } from "./prices/pricing.js";
import { AGENTS } from "./registry.js";

/** Where a process inside an attempt finds that attempt, and its run. */
export interface Inside {
  api: HookApi;
  attemptDir: string;
  plan: Plan;
  env: Environment;
}

/** Counts what an attempt has used from inside it, which needs no runner. */
export class Spending {
  readonly #inside: Inside;
  readonly #adapter: Adapter;
  readonly #follower: Follower;
  readonly #pricing: Pricing;

  private constructor(inside: Inside, adapter: Adapter) {
    this.#inside = inside;
    this.#adapter = adapter;
    this.#follower = followAttempt(adapter, inside.attemptDir);
    this.#pricing = new Pricing(inside.plan.prices, bundledPriceList(inside.env));
  }

  /** Null for an agent that keeps no records. */
  static async of(inside: Inside): Promise<Spending | null> {
    const { adapter } = inside.plan;
    if (adapter === "command") return null;
    return new Spending(inside, (await AGENTS[adapter].loadAdapter()).createAdapter());
  }

  #count(): ReturnType<Follower["spending"]> {
    this.#follower.catchUp();
    return this.#follower.spending(this.#pricing);
  }

  /** Puts what has been used on record. Gives false if the attempt is over, for its budget or any other reason. */
  async allows(next: NextMove): Promise<boolean> {
    const { api } = this.#inside;
    const spending = this.#count();
    try {
      if (spending) await api.signal(null, { kind: "usage", ...spending });
      return await api.maySpend(next);
    } catch (error) {
      if (codeOf(error) === "token_refused") return false;
      throw error;
    }
  }

  /** Checks the budget after each model call, until the attempt is over or `signal` is aborted. */
  async watch(signal: AbortSignal): Promise<void> {
    const changes = new EventEmitter();
    const changed = on(changes, "change", { signal });
    const stir = (): void => void changes.emit("change");
    const watchOwnRecord = watchRecords(this.#adapter, this.#inside.attemptDir, stir, signal);
    let [watched, counted]: [string | null, number] = [null, 0];
    stir();
    for await (const _ of changed) {
      const recordFile = this.#follower.catchUp().session?.recordFile ?? null;
      if (recordFile !== watched) watchOwnRecord(recordFile, false);
      watched = recordFile;
      const calls = this.#count()?.calls ?? 0;
      if (calls > counted && !(await this.allows("unknown"))) return;
      counted = calls;
    }
  }
}
