import { attemptEvent } from "../../../src/core/events/draft.js";
import { ask } from "./requests.js";

/** An attempt's processes: the first one, and perhaps a descendant that only SIGKILL ends. */
export class Tree {
  leader = { alive: true };
  straggler;
  /** The one that started it. */
  keeper = null;
  exit = null;
  hungUp = false;
  /** It did its work, and said so in a way that may count. */
  succeeded = false;
  /** It went wrong by itself, or ran out of time. */
  failed = false;
  /** It has had its last word, so paneward may end it. */
  reported = false;
  saidDone = false;
  /** Its descendants were left running on purpose. */
  kept = false;
  /** The journal has its `token.revoked`. */
  fenced = false;
  #world;

  constructor(world, { taskId, attempt, agent, token, hasPane }) {
    Object.assign(this, { taskId, attempt, agent, token, hasPane, identity: world.newProcess() });
    this.#world = world;
    this.spec = world.specs.get(taskId);
    this.straggler = { alive: world.random.chance(0.3) };
    world.spawn(this.leader, this.#live());
  }

  get name() {
    return `${this.taskId}#${this.attempt}`;
  }

  get alive() {
    return this.leader.alive || (this.straggler.alive && !this.kept);
  }

  /** Gives `{reply}` or `{refusal}`. */
  ask(method, params, process = this.leader) {
    return ask(this.#world, { method, params, tree: this, process });
  }

  end(exitCode, signal = null) {
    if (!this.leader.alive) return;
    this.leader.alive = false;
    this.exit = { exitCode, signal };
    this.#world.note("exit", `${this.name} ${signal ?? exitCode}`);
  }

  kill() {
    this.end(null, "SIGKILL");
    this.straggler.alive = false;
  }

  /** SIGTERM, and SIGKILL after the grace. */
  *terminate(graceMs, keepChildren) {
    const { random } = this.#world;
    this.kept = keepChildren;
    if (random.chance(0.7)) this.end(...random.pick([[null, "SIGTERM"], [0]]));
    if (this.alive) yield { until: () => !this.alive, atMs: this.#world.nowMs + graceMs };
    this.end(null, "SIGKILL");
    this.straggler.alive &&= keepChildren;
  }

  hangUp() {
    const { random } = this.#world;
    this.hungUp = true;
    const reaction = random.pick(["dies", "dies", "exits 0", "ignores it", "finishes"]);
    if (reaction === "dies") this.end(null, "SIGHUP");
    if (reaction === "exits 0") this.end(0);
    if (reaction === "finishes") this.#world.spawn(this.leader, this.#finishAfter(random.int(0, 3500)));
  }

  *#finishAfter(delayMs) {
    yield delayMs;
    yield* this.reportDone();
  }

  /** By `paneward done`, or by appending the line itself. */
  *reportDone() {
    this.succeeded = this.reported = this.saidDone = true;
    this.failed ||= this.spec.ready !== undefined;
    if (this.#world.random.chance(0.7)) yield* this.ask("done", { result: this.name });
    else if (!this.#world.diskFull)
      this.#world.append([attemptEvent(this, "worker.completed", { exitCode: 0, result: this.name })], this);
  }

  exitAs(exitCode) {
    this.succeeded ||= exitCode === 0 && !this.hungUp;
    this.failed ||= exitCode !== 0;
    this.end(exitCode);
  }

  *#live() {
    const world = this.#world;
    const { random } = world;
    for (let left = world.acts.length === 0 ? 0 : random.int(0, 3); left > 0; left--) {
      yield random.int(0, 1000);
      yield* random.pick(world.acts)(this);
    }
    yield random.pick([0, 50, 1000, 4000]);
    if (this.spec.ready) return yield* world.endings.service(this);
    if (this.agent) return yield* world.endings.agent(this);
    if (random.chance(0.25)) yield* this.reportDone();
    this.exitAs(this.succeeded || random.chance(0.8) ? 0 : 7);
  }
}
