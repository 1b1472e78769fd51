import { usageError } from "../core/errors.js";
import { hasEnded } from "../core/select.js";
import type { RunStore } from "../journal/store.js";
import { knownProviders } from "../team/team.js";
import type { JobProvider } from "./provider.js";

export function notPassed(name: string): Error {
  return usageError(
    "job_provider_missing",
    `The job provider "${name}" was passed to the library, and this runner does not have it.`,
    "Carry the run on from that program, with: run.resume({ jobProviders })",
  );
}

/** Refuses to drive a run with unfinished tasks whose job provider was passed to the library by another program. */
export function requireJobProviders(
  { setup: { team }, state }: RunStore,
  passed: Record<string, JobProvider> = {},
): void {
  const known = knownProviders(team.jobProviders, { jobProviders: Object.keys(passed) });
  for (const { id, work } of team.tasks) {
    if (work.kind !== "job" || known.has(work.provider)) continue;
    const task = state.tasks.get(id);
    if (task && !hasEnded(task)) throw notPassed(work.provider);
  }
}
