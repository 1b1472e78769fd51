import { sha256 } from "./digest.js";
import { hasEnded } from "./select.js";
import type { Task } from "./state.js";

/** Stands for the keys that a child was added with, in whatever order they came. */
export function digestOfWork(keys: Record<string, unknown>): string {
  const given = Object.keys(keys).filter((key) => keys[key] !== undefined);
  return sha256(JSON.stringify(given.sort().map((key) => [key, keys[key]])));
}

/** A child whose work is not on record is never given any, since a resumed parent could not be told from that. */
export function mayTakeNewWork(child: Task): boolean {
  return hasEnded(child) && child.phase !== "succeeded" && child.plan.workDigest !== undefined;
}

/** Whether adding the child again with these keys runs them, and does not just find the child. */
export function takesNewWork(child: Task, keys: Record<string, unknown>): boolean {
  const namesWork = (keys.run ?? keys.prompt) !== undefined;
  return namesWork && mayTakeNewWork(child) && digestOfWork(keys) !== child.plan.workDigest;
}
