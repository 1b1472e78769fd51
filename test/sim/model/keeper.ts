import { sha256 } from "../../../src/core/digest.js";
import { attemptEvent, runEvent } from "../../../src/core/events/draft.js";
import { GRACE_MS, KeptWorker } from "./kept-worker.js";
import { Tree } from "./tree.js";

/** Follows src/keeper/{keeper,workers,recorder}.ts. It takes calls in order, and some time after they are sent. */
export class Keeper {
  alive = true;
  #world;
  #calls = [];
  #backlog = [];
  #live = new Map();
  #seen = new Map();
  #steps = new Map();

  constructor(world) {
    this.#world = world;
    this.fact(runEvent("keeper.started", world.newProcess()));
    world.spawn(this, this.#serve());
  }

  /** Its views end with it, and its workers' terminals close. */
  die() {
    const world = this.#world;
    this.alive = false;
    world.multiplexer.closeAll();
    for (const { tree } of this.#live.values()) if (tree.hasPane && tree.leader.alive) tree.hangUp();
  }

  fact(event) {
    this.#backlog.push(event);
    this.#flush();
  }

  #flush() {
    if (!this.#world.diskFull) this.#world.append(this.#backlog.splice(0), "keeper");
  }

  send(op, params) {
    const call = { op, params, reply: null };
    this.#calls.push(call);
    return call;
  }

  *#serve() {
    for (;;) {
      yield () => this.#calls.length > 0 || (this.#backlog.length > 0 && !this.#world.diskFull);
      this.#flush();
      const call = this.#calls.shift();
      if (call) call.reply = (yield* this[call.op](call.params)) ?? {};
    }
  }

  #at({ taskId, attempt }) {
    const worker = this.#live.get(taskId);
    return worker?.tree.attempt === attempt ? worker : undefined;
  }

  #hasSeen({ taskId, attempt }) {
    return attempt <= (this.#seen.get(taskId) ?? 0);
  }

  *hello() {
    yield;
    return { diskFull: this.#world.diskFull };
  }

  *start({ key, agent, pane }) {
    const world = this.#world;
    if (this.#hasSeen(key)) return;
    world.check(!this.#live.has(key.taskId), "never twice at once", `${key.taskId} is started beside itself`);
    if (pane && (!pane.alive || pane.shows)) return { viewGone: true };
    if (world.diskFull) return { diskFull: true };
    const token = `token-${world.serial()}`;
    world.append([attemptEvent(key, "token.issued", { tokenHash: sha256(token) })], "keeper");
    this.#seen.set(key.taskId, key.attempt);
    yield;
    world.tell("beforeSpawn", key, pane);
    const tree = new Tree(world, { ...key, agent, token, hasPane: pane !== null });
    tree.keeper = this;
    world.trees.push(tree);
    const worker = new KeptWorker(world, this, tree, () => this.#live.delete(key.taskId));
    this.#live.set(key.taskId, worker);
    // The keeper is one thread: it notices nothing else before it has recorded the start.
    if (world.random.chance(0.01)) return this.die();
    this.fact(attemptEvent(key, "worker.started", { ...tree.identity, surface: pane ? "tmux" : "headless" }));
    if (pane) worker.show(pane);
  }

  *show({ key, pane }) {
    yield;
    const worker = this.#at(key);
    if (worker?.phase !== "running" || worker.pane) return;
    if (!pane.alive || pane.shows) return { viewGone: true };
    worker.show(pane);
  }

  /** Follows src/keeper/steps.ts. */
  *step({ key, isBegun, stop }) {
    const world = this.#world;
    const name = JSON.stringify(key);
    const record = (type, data) => attemptEvent(key, type, { step: key.step, start: key.start, ...data });
    const known = this.#steps.get(name);
    if (known) known.stopped ||= stop;
    if (known) return;
    if (!isBegun && world.diskFull) return { diskFull: true };
    if (!isBegun) world.append([record("step.started")], "keeper");
    const order = { stopped: false };
    this.#steps.set(name, order);
    yield;
    world.spawn(
      this,
      world.endings.step(key, isBegun, order, (outcome, more) =>
        this.fact(record("step.ended", { outcome, ...more })),
      ),
    );
  }

  *setClock({ key, paused }) {
    yield;
    const worker = this.#at(key);
    if (worker) worker.paused = paused;
  }

  *stop({ key, keepChildren }) {
    yield;
    const worker = this.#at(key);
    if (worker?.phase === "running") this.#world.tell("beforeStop", worker.tree);
    worker?.end(null, keepChildren);
    if (this.#hasSeen(key)) return;
    this.#seen.set(key.taskId, key.attempt);
    this.#world.spawn(this, this.#sweep(key, keepChildren));
  }

  /** Ends what an earlier keeper left. */
  *#sweep(key, keepChildren) {
    const tree = this.#world.treeOf(key);
    if (tree) yield* tree.terminate(GRACE_MS, keepChildren);
    this.fact(attemptEvent(key, "worker.ended", { exitCode: null, exited: false }));
  }
}
