import { setTimeout } from "node:timers/promises";
import { withDeadline } from "../os/timer.js";
import type { JobProvider } from "./provider.js";
import { reasonOf } from "./replies.js";

/** How long calls to a provider may take. A job's start is limited only by its task's timeout. */
export const PATIENCE = {
  callMs: 30_000,
  cancelMs: 30_000,
  /** The wait for each answer that is still needed after a task has timed out or been cancelled. */
  overtimeMs: 5000,
  findTries: 5,
} as const;

const SHORTEST_POLL_MS = 100;
const LONGEST_POLL_MS = 5000;
const LONGEST_BACKOFF_MS = 60_000;

/** A run polls at most this many jobs a second, however many jobs it follows. */
const POLLS_PER_SECOND = 200;

/** The delay is a tenth of the job's age, so a short job's end is noticed soon and a long job is seldom polled. */
export function pollDelayMs(ageMs: number, jobsFollowed: number): number {
  const byAge = Math.min(LONGEST_POLL_MS, Math.max(SHORTEST_POLL_MS, ageMs / 10));
  return Math.max(byAge, (jobsFollowed * 1000) / POLLS_PER_SECOND);
}

export function backoffMs(failures: number): number {
  return Math.min(LONGEST_BACKOFF_MS, SHORTEST_POLL_MS * 2 ** failures);
}

/** Returns early when the signal aborts. */
export function pause(delayMs: number, signal: AbortSignal): Promise<void> {
  return setTimeout(delayMs, undefined, { signal }).catch(() => {});
}

/** Gives null once the provider has stopped the job, and otherwise the reason why it has not. */
export async function cancelJob(
  provider: JobProvider,
  jobId: string,
  withinMs: number,
): Promise<string | null> {
  if (!provider.cancel) return "Its provider has no cancel.";
  try {
    await withDeadline("cancel()", withinMs, () => provider.cancel?.(jobId));
    return null;
  } catch (error) {
    return reasonOf(error);
  }
}
