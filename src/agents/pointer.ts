import type { Plan } from "./plan.js";

/**
 * The short prompt for a UI that takes its prompt only in its argv. A hook delivers the real prompt along with this
 * one, so the path matters only once a long conversation has been compacted.
 */
export function pointerTo(promptFile: string): string {
  return `Carry out the task that comes with this message. A copy of it is in ${promptFile}`;
}

export function pointerArgs({ silent, promptFile }: Plan): string[] {
  return silent ? [] : [pointerTo(promptFile)];
}
