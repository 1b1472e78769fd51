import { advance, finalStatus } from "../../../src/core/decide/advance.js";
import { runEvent } from "../../../src/core/events/draft.js";
import { applyEvent } from "../../../src/core/fold/index.js";
import { initialState } from "../../../src/core/initial-state.js";
import { mustAskAgain } from "../../../src/core/requests/index.js";
import { EffectSet } from "../../../src/runner/effect-set.js";
import { HALT } from "../scheduler.js";
import { Keeper } from "./keeper.js";
import { decide, lostRace } from "./requests.js";

/** Follows src/runner/runner.ts, around the real core. Other processes may act wherever it yields. */
export class Runner {
  alive = true;
  listening = true;
  pending = new Set();
  woken = true;
  /** The owner of its effects, which stand still while the loop is in the middle of a step. */
  tasks = { alive: true, blocked: false };
  #world;
  #keeper = null;
  #effects;
  #offset = 0;
  /** How much of the journal the loop has been woken for. An effect may have read further. */
  #noticed = 0;
  #wakeAtMs = Infinity;

  /** With `windingDown`, it is the runner that `cancel` starts when there is none. */
  constructor(world, { windingDown = false } = {}) {
    this.#world = world;
    this.windingDown = windingDown;
    this.state = initialState(world.setup);
    this.#effects = new EffectSet((effect, signal) => {
      const perform = world.effects[effect.type];
      if (!perform) throw new Error(`No concern models the effect "${effect.type}".`);
      world.tell("beforeEffect", effect, this);
      world.spawn(this.tasks, perform({ effect, signal, runner: this, attempt: this.#attemptOf(effect) }));
    });
    world.spawn(this, this.#drive());
  }

  #attemptOf({ taskId, attempt }) {
    return this.state.tasks.get(taskId).attempts[attempt - 1];
  }

  die() {
    this.alive = this.listening = this.tasks.alive = false;
  }

  #halt() {
    this.die();
    throw HALT;
  }

  sync() {
    const { journal } = this.#world;
    while (this.#offset < journal.length) applyEvent(this.state, journal[this.#offset++].event);
  }

  record(events, writer = "runner") {
    const world = this.#world;
    if (events.length === 0) return;
    if (world.diskFull) this.#halt();
    if (world.tearsNextBatch && events.length > 1) {
      world.tearsNextBatch = false;
      world.append(events.slice(0, world.random.int(1, events.length - 1)), writer);
      world.note("torn batch");
      this.#halt();
    }
    world.append(events, writer);
    this.sync();
    this.woken = true;
  }

  /** Ends the calling effect if the keeper dies first. */
  *callKeeper(op, params) {
    const keeper = this.#keeper;
    const call = keeper.send(op, params);
    yield () => call.reply !== null || !keeper.alive;
    if (!keeper.alive) throw HALT;
    if (call.reply.diskFull) this.#halt();
    return call.reply;
  }

  *#connect() {
    const world = this.#world;
    this.#effects.update([]);
    for (let call = null; !call?.reply; ) {
      if (!world.keeper?.alive) world.keeper = new Keeper(world);
      const { keeper } = world;
      call = keeper.send("hello");
      yield () => call.reply !== null || !keeper.alive;
      if (call.reply?.diskFull) this.#halt();
      this.#keeper = keeper;
    }
  }

  *#drive() {
    const world = this.#world;
    this.sync();
    if (this.state.finished) return this.die();
    const chosen = world.setup.team.surface === "headless" ? null : "tmux";
    const provider = this.windingDown ? this.state.surface.provider : chosen;
    this.record([runEvent("runner.started", { ...world.newProcess(), provider })]);
    const until = () => this.woken || this.#noticed < world.journal.length || !this.#keeper.alive;
    for (;;) {
      if (!this.#keeper?.alive) yield* this.#connect();
      yield* this.#step();
      const status = finalStatus(this.state);
      if (status) return yield* this.#finish(status);
      const stopping =
        this.state.cancelling || [...this.state.index.active].some(({ stop }) => stop !== null);
      if (this.windingDown && !stopping) return this.die();
      yield { until, atMs: this.#wakeAtMs };
    }
  }

  *#step() {
    const world = this.#world;
    this.tasks.blocked = true;
    // A step never returns to the event loop, so a request that comes meanwhile waits for the next.
    const calls = [...this.pending];
    this.woken = false;
    this.#noticed = world.journal.length;
    this.sync();
    for (;;) {
      const context = { nowMs: world.nowMs, random: world.random.next, windingDown: this.windingDown };
      const { events, effects, wakeAtMs } = advance(this.state, context);
      const offset = this.#offset;
      if (events.length > 0) yield;
      if (events.length > 0) this.record(events);
      else yield* this.#serve(calls.filter((call) => this.pending.has(call)));
      if (this.#offset !== offset) continue;
      this.#effects.update(effects);
      this.#wakeAtMs = wakeAtMs ?? Infinity;
      break;
    }
    this.tasks.blocked = false;
    world.tell("atRest", this);
  }

  *#serve(calls) {
    for (const call of calls) {
      const { events, ...outcome } = call.process.alive
        ? decide(this.#world, this.state, call)
        : { reply: null };
      if (events?.length > 0) {
        // Long enough, now and then, for the keeper to close a classify window.
        yield this.#world.random.chance(0.1) ? 3000 : undefined;
        this.record(events, call.tree ?? "operator");
        outcome.refusal = lostRace(this.state, call, outcome.reply);
        yield;
        // Like any request that is left waiting, it is put again.
        if (mustAskAgain(call.request, events)) continue;
      }
      if (outcome.reply === undefined && !outcome.refusal) continue;
      call.outcome = outcome.refusal ? { refusal: outcome.refusal } : outcome;
      this.pending.delete(call);
    }
  }

  *#finish(status) {
    this.listening = false;
    this.#effects.update([]);
    yield;
    if (this.#keeper.alive) this.#keeper.die();
    yield;
    this.record([runEvent("run.finished", { status })]);
    this.die();
  }
}
