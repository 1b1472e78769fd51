import type { Command, TaskSpec } from "../core/team.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import { type Field, refine } from "./field.js";
import { sectionOf } from "./mapping.js";
import { command } from "./process-fields.js";
import { positiveDuration } from "./scalars.js";

const DEFAULT_TIMEOUT_MS = 60_000;

/** Keys that only suit work which comes to an end. A service may not set them, and does not inherit them. */
const NOT_FOR_SERVICES = ["check", "merge", "each", "result", "keepChildren"] as const;

export const ready: Field<{ run: Command; timeoutMs: number }> = refine(
  sectionOf(
    {
      run: [command, "The command. It is run again and again until it succeeds."],
      timeout: [positiveDuration, "How long the service may take to be ready. Default: 1m."],
    },
    { example: "run: pg_isready", shortFor: "run", synonyms: { command: "run", cmd: "run" } },
  ),
  ({ values: { run, timeout }, entries, hasUnknownKey }, value, name, { problems }) => {
    if (run !== undefined) return { run, timeoutMs: timeout ?? DEFAULT_TIMEOUT_MS };
    if (entries.run || hasUnknownKey) return undefined;
    return problems.add(value.line, `${name} names no command.`, "Add run: COMMAND to it.");
  },
);

/**
 * The scope to finish a task in.
 * A service lives as long as it is needed, so the `defaults` that could end it early are overridden.
 */
export function scopeFor(draft: Draft, scope: Scope): Scope {
  if (!draft.entries.ready) return scope;
  const values = { ...scope.defaults.values, timeout: null, onSurfaceLoss: "continue" as const };
  for (const key of NOT_FOR_SERVICES) {
    delete values[key];
    if (!draft.values[key]) continue;
    const { name, line } = placeOfKey(draft, key, scope);
    scope.problems.add(line, `${name} is not for a service.`, "Remove it, or remove ready.");
  }
  return { ...scope, defaults: { ...scope.defaults, values } };
}

export function readyFor(draft: Draft, work: TaskSpec["work"], scope: Scope): Pick<TaskSpec, "ready"> {
  const { ready } = draft.values;
  if (!ready || work.kind === "command") return ready ? { ready } : {};
  const { name, line } = placeOfKey(draft, "ready", scope);
  const remedy = "Give the task run, and job: false if defaults has a job.";
  return scope.problems.add(line, `${name} is only for a command that runs here.`, remedy) ?? {};
}
