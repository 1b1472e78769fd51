import { usageError } from "../core/errors.js";
import { didYouMean } from "../core/suggest.js";
import type { Environment } from "../core/team.js";
import type { RunStore } from "../journal/store.js";
import type { Spares } from "../os/spares.js";
import type { RunnerHandle } from "../runner/handle.js";
import { detectMultiplexer } from "../surface/detect.js";
import { SURFACE_CHOICES } from "../surface/registry.js";
import type { DriveOptions } from "./options.js";

const PROVIDER_METHODS = ["open", "inspect", "close"] as const;

function checkSurface(surface: DriveOptions["surface"] = "auto"): void {
  if (typeof surface === "string") {
    if (SURFACE_CHOICES.includes(surface)) return;
    const message = `There is no surface "${surface}".${didYouMean(surface, SURFACE_CHOICES)}`;
    throw usageError("bad_option", message, `Choose from: ${SURFACE_CHOICES.join(", ")}.`);
  }
  const remedy = `Give an object with a name and these methods: ${PROVIDER_METHODS.join(", ")}.`;
  if (typeof surface !== "object" || surface === null)
    throw usageError("bad_option", "The surface is neither a name nor a provider.", remedy);
  const missing = PROVIDER_METHODS.find((method) => typeof surface[method] !== "function");
  if (missing) throw usageError("bad_option", `The surface provider has no method "${missing}".`, remedy);
  if (typeof surface.name !== "string" || ["", "headless"].includes(surface.name))
    throw usageError("bad_option", 'The surface provider needs a name, other than "headless".', remedy);
}

export function checkDriveOptions({ detached, surface, jobProviders = {} }: DriveOptions): void {
  checkSurface(surface);
  if (!detached || (typeof surface !== "object" && Object.keys(jobProviders).length === 0)) return;
  const message = "A provider that is passed as an object cannot go to a detached runner.";
  throw usageError(
    "bad_option",
    message,
    "Leave `detached` off, or name a built-in surface and list job providers in the team.",
  );
}

/** Starts a runner for a run's folder, either in this process or in a process of its own. */
export async function drive(
  store: RunStore,
  env: Environment,
  options: DriveOptions & { windingDown?: boolean; spares?: Spares },
): Promise<RunnerHandle> {
  checkDriveOptions(options);
  const { surface, windingDown, jobProviders } = options;
  const orders = {
    inside: detectMultiplexer(env, process.pid).kind,
    env,
    surface,
    windingDown,
    jobProviders,
  };
  if (!options.detached) return (await import("../runner/start.js")).startRunner(store.runDir, orders);
  return (await import("../runner/detached.js")).spawnRunner(store, orders, options.spares);
}
