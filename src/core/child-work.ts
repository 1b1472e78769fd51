import { sha256 } from "./digest.js";
import { hasEnded } from "./select.js";
import type { Task } from "./state.js";

/** A digest of the keys that a child was added with. The order of the keys does not matter. */
export function digestOfWork(keys: Record<string, unknown>): string {
  const given = Object.keys(keys).filter((key) => keys[key] !== undefined);
  return sha256(JSON.stringify(given.sort().map((key) => [key, keys[key]])));
}

/**
 * A child that has ended without success may be given new work, if a digest of its old work is on record.
 * Without the digest, new work could not be told from a resumed parent that repeats its request.
 */
export function mayTakeNewWork(child: Task): boolean {
  return hasEnded(child) && child.phase !== "succeeded" && child.plan.workDigest !== undefined;
}

/** Whether adding the child again with these keys starts new work. Otherwise the request just finds the child. */
export function takesNewWork(child: Task, keys: Record<string, unknown>): boolean {
  const namesWork = (keys.run ?? keys.prompt) !== undefined;
  return namesWork && mayTakeNewWork(child) && digestOfWork(keys) !== child.plan.workDigest;
}
