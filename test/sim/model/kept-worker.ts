import { attemptEvent } from "../../../src/core/events/draft.js";

export const GRACE_MS = 2000;
const GRACE_AFTER_HANG_UP_MS = 250;
const RUNNER_SLACK_MS = 750;

/** Follows src/keeper/worker.ts. */
export class KeptWorker {
  phase = "running";
  pane = null;
  paused = false;
  #world;
  #keeper;
  #onEnded;

  constructor(world, keeper, tree, onEnded) {
    this.#world = world;
    this.#keeper = keeper;
    this.#onEnded = onEnded;
    this.tree = tree;
    world.spawn(keeper, this.#awaitExit());
    if (tree.spec.timeoutMs !== null) world.spawn(keeper, this.#countDown(tree.spec.timeoutMs));
  }

  #record(type, data = {}) {
    this.#keeper.fact(attemptEvent(this.tree, type, data));
  }

  show(pane) {
    this.pane = pane;
    pane.shows = this.tree;
    this.#world.spawn(this.#keeper, this.#watchPane(pane));
  }

  *#awaitExit() {
    const { tree } = this;
    yield () => !tree.leader.alive;
    if (this.phase === "running") {
      if (!tree.agent) this.#record("worker.completed", tree.exit);
      return this.end(tree.exit, tree.exit.exitCode === 0 && tree.spec.keepChildren);
    }
    yield () => !tree.alive || this.phase === "ending";
    this.end(null, false);
  }

  *#countDown(timeoutMs) {
    const world = this.#world;
    for (let leftMs = timeoutMs; leftMs > 0 && this.phase === "running"; ) {
      yield () => !this.paused || this.phase !== "running";
      const atMs = world.nowMs + leftMs;
      yield { atMs, until: () => this.paused || this.phase !== "running" };
      leftMs = atMs - world.nowMs;
    }
    if (this.phase !== "running" || !this.tree.leader.alive) return;
    this.tree.failed = true;
    this.#record("worker.timed_out");
    this.end(null, false);
  }

  *#watchPane(pane) {
    const world = this.#world;
    yield () => !pane.alive || this.phase === "ending";
    if (!pane.alive) this.pane = null;
    if (this.phase !== "running" || !this.tree.leader.alive) return;
    const continues = this.tree.spec.onSurfaceLoss === "continue";
    this.#record("surface.hung_up", { continues });
    if (continues) return;
    this.phase = "hung-up";
    this.tree.hangUp();
    const until = () => this.phase === "ending";
    yield { until, atMs: world.nowMs + world.setup.team.classifyWindowMs };
    if (world.runner.alive) yield { until, atMs: world.nowMs + RUNNER_SLACK_MS };
    if (until()) return;
    this.#record("token.revoked");
    this.end(null, false);
  }

  /** `exit` is given when the worker ended by itself. */
  end(exit, keepChildren) {
    if (this.phase === "ending") return;
    const graceMs = this.phase === "hung-up" ? GRACE_AFTER_HANG_UP_MS : GRACE_MS;
    this.phase = "ending";
    this.#world.spawn(this.#keeper, this.#endTree(exit, graceMs, keepChildren));
  }

  *#endTree(exit, graceMs, keepChildren) {
    yield* this.tree.terminate(graceMs, keepChildren);
    if (this.pane) this.pane.shows = null;
    this.#onEnded();
    this.#record("worker.ended", { exitCode: null, ...exit, exited: exit !== null });
  }
}
