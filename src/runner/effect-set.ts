import type { Effect } from "../core/decide/decision.js";

/** The effects under way. An effect is begun when it first appears in `update`, and aborted when it stops appearing. */
export class EffectSet {
  readonly #perform: (effect: Effect, signal: AbortSignal) => void;
  #underWay = new Map<string, AbortController>();

  constructor(perform: (effect: Effect, signal: AbortSignal) => void) {
    this.#perform = perform;
  }

  update(wanted: Effect[]): void {
    const before = this.#underWay;
    const begun: [Effect, AbortSignal][] = [];
    this.#underWay = new Map();
    for (const effect of wanted) {
      const key = JSON.stringify(effect);
      const abort = before.get(key) ?? new AbortController();
      if (!before.delete(key)) begun.push([effect, abort.signal]);
      this.#underWay.set(key, abort);
    }
    // Giving a reason saves `abort` from creating an exception for each effect.
    for (const abort of before.values()) abort.abort("no longer called for");
    for (const [effect, signal] of begun) this.#perform(effect, signal);
  }
}
