import type { Environment, SurfaceChoice } from "../core/team.js";
import { createHerdrProvider } from "./herdr/provider.js";
import type { ProviderFactory, SurfaceProvider } from "./provider.js";
import { createTmuxProvider } from "./tmux/provider.js";
import { MULTIPLEXER_VARIABLES } from "./variables.js";

const BUILT_IN: Record<string, ProviderFactory> = { tmux: createTmuxProvider, herdr: createHerdrProvider };

/** Where a command was given. */
export interface CallerPlace {
  inside: "tmux" | "herdr" | null;
  env: Environment;
}

/** The provider that new panes come from, and those of panes that were opened elsewhere. */
export class Surfaces {
  current: SurfaceProvider | null = null;
  readonly #choice: SurfaceChoice | SurfaceProvider;
  readonly #made = new Map<string, SurfaceProvider>();
  #place: CallerPlace;

  constructor(choice: SurfaceChoice | SurfaceProvider, place: CallerPlace) {
    this.#choice = choice;
    this.#place = place;
    this.#choose();
  }

  #choose(): void {
    const choice = this.#choice;
    if (typeof choice === "object") this.#made.set(choice.name, choice);
    const name = typeof choice === "object" ? choice.name : choice === "auto" ? this.#place.inside : choice;
    this.current = name === null ? null : this.named(name);
  }

  named(name: string): SurfaceProvider | null {
    const provider =
      this.#made.get(name) ?? (Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name]?.(this.#place.env) : undefined);
    if (provider) this.#made.set(name, provider);
    return provider ?? null;
  }

  /** Starts afresh: in the caller's multiplexer if they are in one, else on whatever now has the old socket. */
  reopen(place: CallerPlace): void {
    if (typeof this.#choice === "object") return;
    const kept = Object.entries(this.#place.env).filter(([name]) => !MULTIPLEXER_VARIABLES.test(name));
    if (place.inside)
      this.#place = { inside: place.inside, env: { ...Object.fromEntries(kept), ...place.env } };
    this.dispose();
    this.#choose();
  }

  dispose(): void {
    for (const provider of this.#made.values()) {
      // A provider's fault, thrown or rejected, costs panes, never the end of a run.
      new Promise((resolve) => resolve(provider.dispose?.())).catch(() => {});
    }
    this.#made.clear();
  }
}
