import { applyEvent } from "../../src/core/fold/index.js";
import { initialState } from "../../src/core/initial-state.js";
import { Multiplexer } from "./model/multiplexer.js";
import { Random } from "./random.js";
import { Scheduler } from "./scheduler.js";
import { randomSetup } from "./teams.js";

export class Violation extends Error {
  constructor(promise, message) {
    super(`${promise}: ${message}`);
    this.promise = promise;
  }
}

/** The owner of what no fault ends: the operator, and the passing of time. */
export const OUTSIDE = Object.freeze({ alive: true });

/** One schedule's machine. It knows what really happened, which the run knows only from its journal. */
export class World {
  /** Each record, with who wrote it. */
  journal = [];
  /** The process tree of every attempt that was ever started. */
  trees = [];
  /** Every request that an operator or a parent has made, answered or not. */
  orders = [];
  /** The tasks that have been stopped because a service had gone. */
  lostService = new Set();
  runner = null;
  keeper = null;
  /** The operator's command that is deciding with no runner. */
  operatorLock = null;
  diskFull = false;
  /** The runner dies inside its next write of several events. */
  tearsNextBatch = false;
  boot = 1;
  #serial = 0;
  #stamp = { atMs: 0, text: "" };
  #hooks = new Map();
  #observer;

  constructor(seed, concerns, observer) {
    this.#observer = observer;
    this.random = new Random(seed);
    this.scheduler = new Scheduler(this.random);
    this.multiplexer = new Multiplexer(this);
    this.concerns = concerns.map((concern) => concern(this));
    this.setup = randomSetup(this);
    this.specs = new Map(this.setup.team.tasks.map((spec) => [spec.id, spec]));
    /** The fold of the whole journal, as any reader would have it. The runner's own may lag behind. */
    this.state = initialState(this.setup);
    this.effects = this.gather("effects");
    this.endings = this.gather("endings");
    const share = this.random.pick([0, 0.4, 1]);
    this.acts = Object.values(this.gather("acts")).filter(() => this.random.chance(share));
  }

  get nowMs() {
    return this.scheduler.nowMs;
  }

  serial() {
    return ++this.#serial;
  }

  newProcess() {
    return { pid: this.serial(), startTime: String(this.nowMs), boot: `boot-${this.boot}` };
  }

  spawn(owner, generator) {
    this.scheduler.spawn(owner, generator);
  }

  /** One table of all the concerns' tables of that name. */
  gather(table) {
    return Object.assign({}, ...this.concerns.map((concern) => concern[table]));
  }

  /** Calls a hook of every concern that has it. */
  tell(hook, first, second) {
    if (!this.#hooks.has(hook))
      this.#hooks.set(
        hook,
        this.concerns.flatMap((concern) => concern[hook] ?? []),
      );
    for (const listen of this.#hooks.get(hook)) listen(first, second);
  }

  /** Counts something that happened, and shows it in a replay. */
  note(what, detail = "") {
    this.#observer(what, detail, this.nowMs);
  }

  check(holds, promise, message) {
    if (!holds) throw new Violation(promise, message);
  }

  treeOf({ taskId, attempt }) {
    return this.trees.findLast((tree) => tree.taskId === taskId && tree.attempt === attempt);
  }

  /** `writer` is "runner", "keeper", "operator", or the tree of the worker whose word it is. */
  append(drafts, writer) {
    if (this.#stamp.atMs !== this.nowMs)
      this.#stamp = { atMs: this.nowMs, text: new Date(this.nowMs).toISOString() };
    for (const { type, taskId, attempt, data } of drafts) {
      const event = { v: 1, ts: this.#stamp.text, type, runId: this.setup.runId, data };
      if (taskId !== undefined) Object.assign(event, { taskId, attempt });
      this.journal.push({ event, writer });
      this.note(type, event);
      this.tell("beforeEvent", event, writer);
      applyEvent(this.state, event);
      this.tell("afterEvent", event, writer);
    }
  }
}
