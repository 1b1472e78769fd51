/** Thrown to unwind a fiber whose process has died in the middle of a step. */
export const HALT = Symbol("halt");

/** How often the clock runs on although somebody has work to do, as on a loaded machine. */
const STALL_CHANCE = 0.02;

/**
 * Interleaves generators at random on a fake clock. What a fiber yields says when it may go on: nothing (at
 * once), a number (after so many ms), a function (when it holds), or `{until, atMs}` (whichever comes first).
 * A fiber ends with its owner (`alive`), and stands still while its owner is `blocked`.
 */
export class Scheduler {
  nowMs = Date.UTC(2030, 0, 1);
  #random;
  #fibers = [];
  /** How often a process is held up between two steps that usually follow at once, which widens every race. */
  #holdUpChance;

  constructor(random) {
    this.#random = random;
    this.#holdUpChance = random.pick([0, 0.03, 0.3]);
  }

  spawn(owner, generator) {
    this.#fibers.push({ owner, generator, atMs: 0, until: null, done: false });
  }

  /** Takes one step, or moves the clock. Gives false when nothing can ever happen again. */
  step() {
    const ready = [];
    let nextMs = Infinity;
    let kept = 0;
    for (const fiber of this.#fibers) {
      if (fiber.done || !fiber.owner.alive) continue;
      this.#fibers[kept++] = fiber;
      if (fiber.owner.blocked) continue;
      if (fiber.atMs <= this.nowMs || fiber.until?.()) ready.push(fiber);
      else nextMs = Math.min(nextMs, fiber.atMs);
    }
    this.#fibers.length = kept;
    if (ready.length === 0) {
      if (nextMs === Infinity) return false;
      this.nowMs = nextMs;
    } else if (this.#random.chance(STALL_CHANCE)) {
      this.nowMs = Math.min(nextMs, this.nowMs + this.#random.int(1, 3000));
    } else {
      this.#resume(this.#random.pick(ready));
    }
    return true;
  }

  #resume(fiber) {
    try {
      const { done, value } = fiber.generator.next();
      const wait = value ?? (this.#random.chance(this.#holdUpChance) ? this.#random.int(1, 3000) : 0);
      fiber.done = done;
      if (typeof wait === "function") {
        fiber.until = wait;
        fiber.atMs = Infinity;
      } else {
        fiber.until = wait.until ?? null;
        fiber.atMs = typeof wait === "number" ? this.nowMs + wait : wait.atMs;
      }
    } catch (error) {
      if (error !== HALT) throw error;
      fiber.done = true;
    }
  }
}
