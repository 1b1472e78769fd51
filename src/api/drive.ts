import { usageError } from "../core/errors.js";
import type { Environment, Team } from "../core/team.js";
import type { RunnerHandle } from "../runner/handle.js";
import { detectMultiplexer } from "../surface/detect.js";
import type { DriveOptions } from "./options.js";

export function checkDriveOptions({ detached, surface, jobProviders = {} }: DriveOptions): void {
  if (!detached || (typeof surface !== "object" && Object.keys(jobProviders).length === 0)) return;
  const message = "A provider that is passed as an object cannot go to a detached runner.";
  throw usageError(
    "bad_option",
    message,
    "Leave `detached` off, or name a built-in surface and list job providers in the team.",
  );
}

/** Starts a runner for a run's folder, here or in a process of its own. */
export async function drive(
  runDir: string,
  team: Team,
  env: Environment,
  options: DriveOptions & { windingDown?: boolean },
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
  if (!options.detached) return (await import("../runner/start.js")).startRunner(runDir, orders);
  const hasJobs =
    Object.keys(team.jobProviders).length > 0 || team.tasks.some(({ work }) => work.kind === "job");
  return (await import("../runner/detached.js")).spawnRunner(runDir, orders, hasJobs);
}
