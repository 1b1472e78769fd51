import * as z from "zod/mini";
import { mentionsItem } from "../core/member-spec.js";
import type { Each, ItemSource, TaskSpec } from "../core/team.js";
import { type Draft, placeOfKey, type Scope } from "./draft.js";
import { type Field, listOf, mismatch, nonEmpty } from "./field.js";
import { sectionOf } from "./mapping.js";
import { quoted } from "./reader/reporter.js";
import { text, trimmed, words } from "./scalars.js";

const FORMS = {
  is: "a list, {glob: PATTERN} or {from: TASK}",
  remedy: 'Write each: [a, b], each: {glob: "packages/*"} or each: {from: TASK}.',
};

const items = listOf({ ...words, schema: text.schema });

const section = sectionOf(
  {
    glob: [
      nonEmpty(listOf(trimmed)),
      'Files and folders, relative to the team file. A pattern with "!" leaves some out.',
    ],
    from: [trimmed, "The task whose result has an item on each line. Implies needs."],
  },
  { example: 'glob: "packages/*"' },
);

export const each: Field<ItemSource> = {
  schema: () => z.union([z.array(text.schema()), section.schema()]),
  read(value, name, reading) {
    if (value.kind === "list") {
      const list = items.read(value, name, reading);
      return list && { list };
    }
    const given = value.kind === "mapping" ? section.read(value, name, reading) : undefined;
    if (given?.hasUnknownKey) return undefined;
    if (!given || Object.keys(given.entries).length !== 1) return mismatch(value, name, reading, FORMS);
    const { glob, from } = given.values;
    return glob ? { glob } : from === undefined ? undefined : { from };
  },
};

/** The `each` of a group, before the group's items are known. */
export function eachFor(
  draft: Draft,
  { source, followUp, worktree }: Pick<TaskSpec, "followUp" | "worktree"> & { source?: ItemSource },
  scope: Scope,
): { each?: Each } {
  const ties = { followUp: followUp?.runId === null ? followUp.taskId : null, worktree: worktree?.from };
  const pairs = (["followUp", "worktree"] as const).flatMap((key) => {
    const id = ties[key];
    if (!id || !scope.specOf(id)?.each) return [];
    if (draft.entries.each) return [id];
    const { name, line } = placeOfKey(draft, key, scope);
    const remedy = `Give this task the same each, or name one task of the group, as ${id}.ITEM.`;
    return scope.problems.add(line, `${name} names ${quoted(id)}, which is a group of tasks.`, remedy) ?? [];
  });
  if (!source) return {};
  if (worktree?.branch !== undefined && !mentionsItem(worktree.branch)) {
    const { name, line } = placeOfKey(draft, "worktree", scope);
    scope.problems.add(line, `${name} names one branch for all tasks of a group.`, "Put {item} in the name.");
  }
  const whole = "from" in source ? source.from : null;
  if (whole !== null && pairs.includes(whole)) {
    const { name, line } = placeOfKey(draft, "each", scope);
    const message = `${name} takes its items from the result of ${quoted(whole)}, which it is also paired with.`;
    scope.problems.add(line, message, `Give it the same each as ${quoted(whole)}.`);
  }
  return { each: { source, pairs: [...new Set(pairs)], size: null } };
}
