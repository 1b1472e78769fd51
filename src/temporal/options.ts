import { refusal } from "../core/errors.js";
import { didYouMean } from "../core/suggest.js";
import { parseDuration } from "../team/duration.js";

export const DEFAULT_TASK_QUEUE = "paneward";

const DEFAULT_SILENCE_MS = 60_000;
const SHORTEST_SILENCE_MS = 3000;
const NAMES = ["address", "namespace", "taskQueue", "heartbeatTimeout"];

/** A missing address or namespace comes from Temporal's own variables and profiles. */
export interface Whereto {
  address?: string | undefined;
  namespace?: string | undefined;
  taskQueue: string;
}

export interface TemporalOptions extends Whereto {
  silenceMs: number;
}

function badOption(message: string): Error {
  return refusal("bad_job_options", message, `Correct job.options. Temporal takes: ${NAMES.join(", ")}.`);
}

/** Reads a task's `job.options`. */
export function readOptions(options: Record<string, unknown>): TemporalOptions {
  const unknown = Object.keys(options).find((name) => !NAMES.includes(name));
  if (unknown !== undefined)
    throw badOption(`Temporal has no option "${unknown}".${didYouMean(unknown, NAMES)}`);
  const [address, namespace, taskQueue = DEFAULT_TASK_QUEUE, silence] = NAMES.map((name) => {
    const value = options[name] ?? undefined;
    if (value === undefined) return undefined;
    if ((typeof value === "string" && value !== "") || typeof value === "number") return String(value);
    throw badOption(`The option ${name} must be text, not ${JSON.stringify(value)}.`);
  });
  const silenceMs = silence === undefined ? DEFAULT_SILENCE_MS : parseDuration(silence);
  if (silenceMs === null || silenceMs < SHORTEST_SILENCE_MS) {
    throw badOption(`The option heartbeatTimeout must be a duration from 3s up, not "${silence}".`);
  }
  return { address, namespace, taskQueue, silenceMs };
}
