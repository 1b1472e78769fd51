import type { Environment } from "../core/team.js";
import { withDeadline } from "../os/timer.js";
import { detectMultiplexer } from "./detect.js";
import type { SurfaceKind } from "./kind.js";
import type { Pane } from "./provider.js";
import { DRIVERS, SURFACES, type SurfaceName, surfaceNamed } from "./registry.js";

const FOCUS_DEADLINE_MS = 2000;

/** A run's panes, as seen from the terminal that this process is in. */
export class Viewpoint {
  readonly #env: Environment;
  readonly #inside: SurfaceKind<SurfaceName> | undefined;

  constructor(env: Environment) {
    this.#env = env;
    this.#inside = surfaceNamed(detectMultiplexer(env, process.pid).kind);
  }

  /** The title by which a multiplexer around this terminal knows a run's dashboard, if one looks for it. */
  dashboardTitle(runId: string): string | null {
    return (
      SURFACES.find((kind) => kind.dashboardTitle && kind.isInside(this.#env))?.dashboardTitle?.(runId) ??
      null
    );
  }

  /** Whether this terminal would show the pane if it were brought to the front. */
  reaches(surface: string, pane: Pane): boolean {
    return this.#inside?.name === surface && this.#inside.reaches(pane, this.#env);
  }

  /**
   * Brings a pane that is in reach to the front. Returns false if that fails, so that the caller can attach instead.
   */
  async focus(pane: Pane): Promise<boolean> {
    if (!this.#inside) return false;
    const { name } = this.#inside;
    // Warnings are dropped, because only a runner writes the run's diagnostics.
    const provider = (await DRIVERS[name]()).driver.createProvider(this.#env, () => {});
    try {
      await withDeadline(name, FOCUS_DEADLINE_MS, (signal) => provider.focus?.(pane, { signal }));
      return provider.focus !== undefined;
    } catch {
      return false;
    } finally {
      provider.dispose?.();
    }
  }
}
