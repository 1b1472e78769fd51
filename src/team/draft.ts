import type { TaskSpec } from "../core/team.js";
import type { Files } from "./files.js";
import { placeOf } from "./mapping.js";
import type { Problems } from "./problems.js";
import type { TaskKeys } from "./task-keys.js";

/** A task whose own keys have been read, before `defaults` and the other tasks are taken into account. */
export interface Draft extends TaskKeys {
  id: string;
  line: number | null;
}

/** The tasks that a task may be linked to: those of its file, or of its run so far. */
export interface KnownTasks {
  hasTask(id: string): boolean;
  taskIds(): Iterable<string>;
  /** Undefined for a task that is unknown or has a problem. */
  specOf(id: string): TaskSpec | undefined;
}

/** A task of an earlier run, or undefined where there is no record of it. */
export type EarlierSpec = (runId: string, taskId: string) => TaskSpec | undefined;

/** What a task is checked against. */
export interface Scope extends KnownTasks {
  problems: Problems;
  files: Files;
  baseDir: string;
  defaults: TaskKeys;
  agents: ReadonlySet<string>;
  /** The agents that use the `command` adapter instead of a built-in one. */
  otherAgents: ReadonlySet<string>;
  jobProviders: ReadonlySet<string>;
  earlierSpec: EarlierSpec | undefined;
}

export interface Place {
  name: string;
  line: number | null;
}

/** Where a task's key was written: in the task, or else in `defaults`. */
export function placeOfKey(draft: Draft, key: keyof TaskKeys["values"], { defaults }: Scope): Place {
  const inherited = draft.entries[key] ? undefined : defaults.entries[key];
  if (inherited) return { name: `defaults.${key}`, line: inherited.line };
  return { name: `${placeOf("tasks", draft.id)}.${key}`, line: draft.entries[key]?.line ?? draft.line };
}
