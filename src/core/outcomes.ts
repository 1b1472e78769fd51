import type { Problem } from "./errors.js";
import { wordFor } from "./members.js";
import { forerunnersOf, hasMembers, membersOrSelf, needsOf } from "./select.js";
import type { RunState, Task } from "./state.js";

/** How a task ended, in the form that is given to the tasks that come `after` it. */
export interface Ending {
  id: string;
  status: Task["phase"];
  exitCode: number | null;
  error: Problem | null;
  group?: string;
  item?: string;
}

/**
 * When a group's task waits for the group `other`, gives the task of `other` that has the same item.
 * In every other case, gives `other` itself.
 */
export function counterpartIn(state: RunState, other: Task, { plan: { member } }: Task): Task {
  if (!member || !hasMembers(other)) return other;
  const isIt = (task: Task | undefined): boolean =>
    task?.plan.member?.group === other.plan.id && task.plan.member.item === member.item;
  // Nearly every id is simply GROUP.ITEM. Trying that id first spares a search for each task of a large group.
  const likely = state.tasks.get(`${other.plan.id}.${wordFor(member.item)}`);
  return (isIt(likely) ? likely : needsOf(state, other).find(isIt)) ?? other;
}

export function endingsFor(state: RunState, task: Task): Ending[] {
  return forerunnersOf(state, task)
    .flatMap((other) => membersOrSelf(state, counterpartIn(state, other, task)))
    .map(({ plan, phase, attempts, error }) => ({
      id: plan.id,
      status: phase,
      exitCode: attempts.at(-1)?.exit?.exitCode ?? null,
      error,
      ...plan.member,
    }));
}

export function worstOf(endings: readonly Ending[]): Task["phase"] {
  const seen = new Set(endings.map(({ status }) => status));
  return (
    (["failed", "needs_attention", "cancelled", "skipped"] as const).find((status) => seen.has(status)) ??
    "succeeded"
  );
}

/** One line for each task's ending, for a model to read. */
export function describeEndings(endings: readonly Ending[]): string {
  return endings
    .map(({ id, status, error }) => `${id}: ${status}${error ? `. ${error.message}` : ""}`)
    .join("\n");
}
