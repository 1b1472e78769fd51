import { isoTime } from "../format.js";
import type { Waiting } from "./types.js";

export function forPerson(on: Waiting["on"], message: string, remedy: string): Waiting {
  return { on, needsPerson: true, message, remedy, until: null };
}

export function unattended(on: Waiting["on"], message: string, untilMs: number | null): Waiting {
  return { on, needsPerson: false, message, remedy: null, until: untilMs === null ? null : isoTime(untilMs) };
}
