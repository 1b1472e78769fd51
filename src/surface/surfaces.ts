import type { Environment } from "../core/team.js";
import type { SurfaceProvider, Warn } from "./provider.js";
import { DRIVERS, type SurfaceName, surfaceNamed } from "./registry.js";
import { MULTIPLEXER_VARIABLES } from "./variables.js";

/** Where a command was given. */
export interface CallerPlace {
  /** The name of the multiplexer. */
  inside: string | null;
  env: Environment;
}

/** A built-in provider. Calls wait, in their order, until its driver has loaded. */
function builtIn(name: SurfaceName, env: Environment, warn: Warn): Required<SurfaceProvider> {
  const made = DRIVERS[name]().then(({ driver }) => driver.createProvider(env, warn));
  made.catch((error) => warn(`The ${name} surface could not be loaded.`, error));
  return {
    name,
    open: async (...args) => (await made).open(...args),
    inspect: async (...args) => (await made).inspect(...args),
    close: async (...args) => (await made).close(...args),
    label: async (...args) => (await made).label?.(...args),
    adopt: async (...args) => (await made).adopt?.(...args),
    focus: async (...args) => (await made).focus?.(...args),
    hasFocus: async (...args) => (await made).hasFocus?.(...args) ?? false,
    notify: async (...args) => (await made).notify?.(...args),
    dispose: async () => (await made).dispose?.(),
  };
}

/** The provider that new panes come from, and those of panes that were opened elsewhere. */
export class Surfaces {
  current: SurfaceProvider | null = null;
  readonly #choice: string | SurfaceProvider;
  readonly #warn: Warn;
  readonly #made = new Map<string, SurfaceProvider>();
  #place: CallerPlace;

  constructor(choice: string | SurfaceProvider, place: CallerPlace, warn: Warn) {
    this.#choice = choice;
    this.#place = place;
    this.#warn = warn;
    this.#choose();
  }

  #choose(): void {
    const choice = this.#choice;
    if (typeof choice === "object") this.#made.set(choice.name, choice);
    const name = typeof choice === "object" ? choice.name : choice === "auto" ? this.#place.inside : choice;
    this.current = name === null ? null : this.named(name);
  }

  named(name: string): SurfaceProvider | null {
    const kind = surfaceNamed(name);
    if (kind && !this.#made.has(name)) this.#made.set(name, builtIn(kind.name, this.#place.env, this.#warn));
    return this.#made.get(name) ?? null;
  }

  /**
   * Makes the providers anew. They use the caller's multiplexer if the caller is in one, and otherwise whichever server
   * is at the old socket.
   */
  reopen(place: CallerPlace): void {
    if (typeof this.#choice === "object") return;
    const kept = Object.entries(this.#place.env).filter(([name]) => !MULTIPLEXER_VARIABLES.test(name));
    if (surfaceNamed(place.inside))
      this.#place = { inside: place.inside, env: { ...Object.fromEntries(kept), ...place.env } };
    this.dispose();
    this.#choose();
  }

  dispose(): void {
    for (const provider of this.#made.values()) {
      // A provider's error, thrown or rejected, must not keep the run from ending.
      new Promise((resolve) => resolve(provider.dispose?.())).catch((error) =>
        this.#warn("The surface's dispose call failed.", error),
      );
    }
    this.#made.clear();
  }
}
