import type { Effect } from "../core/decide/decision.js";

/** The effects that are under way: each is begun when it first appears, and aborted when it no longer does. */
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
    // With a reason given, no exception has to be made for each.
    for (const abort of before.values()) abort.abort("no longer called for");
    for (const [effect, signal] of begun) this.#perform(effect, signal);
  }
}
