import * as z from "zod/mini";
import type { Merge, TaskSpec } from "../core/team.js";
import { branchName } from "./branch-name.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import type { Field } from "./field.js";
import { sectionOf } from "./mapping.js";
import { flag } from "./scalars.js";

const mergeSection = sectionOf(
  {
    into: [branchName, "The branch to land on. Default: the one that the worktree started from."],
    squash: [flag, "True: land the work as one commit. Default: false."],
  },
  { example: "into: main", synonyms: { branch: "into", target: "into", to: "into" } },
);

export const merge: Field<boolean | { into?: string; squash?: boolean }> = {
  schema: () => z.union([flag.schema(), mergeSection.schema()]),
  read: (value, name, reading) =>
    value.kind === "mapping"
      ? mergeSection.read(value, name, reading)?.values
      : flag.read(value, name, reading),
};

/** Where a task's work lands. Keys that the task leaves out are taken from `merge` in `defaults`. */
export function mergeFor(
  draft: Draft,
  { work, worktree }: Pick<TaskSpec, "work" | "worktree">,
  scope: Scope,
): { merge?: Merge } {
  const [own, shared] = [draft.values.merge, scope.defaults.values.merge];
  // A task that has opted out of a worktree has nothing to land.
  const staysPut = !worktree && (draft.entries.worktree || draft.entries.followUp);
  if (!(own ?? (shared && !staysPut))) return {};
  const { name, line } = placeOfKey(draft, "merge", scope);
  if (work.kind === "job") {
    const message = `${name} lands work that is done here, and ${draft.id} is a job.`;
    scope.problems.add(line, message, "Give the task merge: false.");
  } else if (!worktree) {
    const message = `${name} lands the work in a worktree, and ${draft.id} has none.`;
    scope.problems.add(line, message, "Give the task worktree: true, or merge: false.");
  }
  const [base, chosen] = [shared, own].map((keys) => (typeof keys === "object" ? keys : {}));
  const { into = null, squash = false } = { ...base, ...chosen };
  return { merge: { into, squash } };
}
