import type { Place } from "../rules/edits.js";
import { AGENTS } from "./registry.js";

/** A file in one of these can make a program run, or change what is allowed, whichever agent writes it. */
export const GUARDED = new Set([
  ".git",
  ".paneward",
  ...Object.values(AGENTS).flatMap(({ guarded }) => guarded),
]);

export function placeOfCall(cwd: string, taskFolder: string): Place {
  return { cwd, taskFolder, home: process.env.HOME, guarded: GUARDED };
}
