import { usageError } from "../core/errors.js";
import { didYouMean } from "../core/suggest.js";

/** A description of a valid value, and a test for it. Null for an option that is checked where it is used. */
type Rule = [wanted: string, fits: (value: unknown) => boolean] | null;
export type Rules = Readonly<Record<string, Rule>>;

const isText = (value: unknown): boolean => typeof value === "string";
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isEnvironment = (value: unknown): boolean =>
  isRecord(value) && Object.values(value).every((text) => text === undefined || isText(text));

const TEXT: Rule = ["a string", isText];
const FLAG: Rule = ["true or false", (value) => typeof value === "boolean"];
const COUNT: Rule = ["a whole number, 0 or more", (value) => Number.isInteger(value) && Number(value) >= 0];
const SIGNAL: Rule = [
  "an AbortSignal",
  (value) => isRecord(value) && typeof value.throwIfAborted === "function",
];

export const CALLER_OPTIONS: Rules = {
  cwd: TEXT,
  env: ["an object whose values are strings", isEnvironment],
  stateDir: TEXT,
};

export const DRIVE_OPTIONS: Rules = {
  surface: null,
  jobProviders: ["an object of providers by name", isRecord],
  detached: FLAG,
  unattended: FLAG,
  signal: SIGNAL,
};

export const START_OPTIONS: Rules = {
  team: null,
  file: TEXT,
  runId: TEXT,
  concurrency: null,
  only: ["an array of task ids", (value) => Array.isArray(value) && value.every(isText)],
  reuse: ["a run's id, or true", (value) => isText(value) || typeof value === "boolean"],
  keepOpen: FLAG,
  anyway: FLAG,
  ...DRIVE_OPTIONS,
  ...CALLER_OPTIONS,
};

export const OPEN_OPTIONS: Rules = {
  runId: TEXT,
  taskId: TEXT,
  forChange: FLAG,
  live: FLAG,
  ...CALLER_OPTIONS,
};

export const MERGE_OPTIONS: Rules = { into: TEXT, squash: FLAG, message: TEXT, force: FLAG, signal: SIGNAL };

export const LIST_OPTIONS: Rules = { all: FLAG, ...CALLER_OPTIONS };

export const CONTROLLER_OPTIONS: Rules = {
  surface: null,
  runId: TEXT,
  snapshot: null,
  name: null,
  maxPanes: null,
  classifyWindow: null,
  lockoutAfter: null,
  layout: null,
  keepFailedPanes: null,
  ...CALLER_OPTIONS,
};

export const PROBE_OPTIONS: Rules = {
  journal: TEXT,
  runId: TEXT,
  taskId: TEXT,
  attempt: COUNT,
  fromOffset: COUNT,
  windowMs: ["a number of milliseconds", (value) => typeof value === "number" && value >= 0],
  signal: SIGNAL,
};

/**
 * Refuses unknown, mistyped and missing options. Most options have a default, so an untyped caller's mistake would
 * otherwise start `team.yaml` or open the latest run.
 */
export function checkOptions(caller: string, options: unknown, rules: Rules, required: string[] = []): void {
  const known = Object.keys(rules);
  const remedy = `Give an object with any of: ${known.join(", ")}.`;
  if (!isRecord(options)) throw usageError("bad_option", `${caller} takes an object of options.`, remedy);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name))
      throw usageError("bad_option", `${caller} has no option "${name}".${didYouMean(name, known)}`, remedy);
    const rule = rules[name];
    if (value === undefined || !rule || rule[1](value)) continue;
    throw usageError("bad_option", `${caller} cannot use that "${name}".`, `Give ${rule[0]}.`);
  }
  const missing = required.find((name) => options[name] === undefined);
  if (missing)
    throw usageError("bad_option", `${caller} needs "${missing}".`, `Give ${rules[missing]?.[0]}.`);
}
