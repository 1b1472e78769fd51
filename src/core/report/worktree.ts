import { remainsOf } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";
import type { WorktreeStatus } from "./types.js";

const MOST_NAMED = 3;

const startsBeforeEnd = (one: Attempt, other: Attempt): boolean =>
  one.startedAtMs < (remainsOf(other)?.atMs ?? Infinity);

function ranAtOnce(task: Task, other: Task): boolean {
  return task.attempts.some((a) =>
    other.attempts.some((b) => startsBeforeEnd(a, b) && startsBeforeEnd(b, a)),
  );
}

/**
 * A task's worktree as it was last read. Adds a warning if another task used the shared `git stash` at the same time.
 */
export function worktreeStatus(state: RunState, task: Task): WorktreeStatus | null {
  const { worktree } = task;
  if (!worktree?.stashed) return worktree;
  const others = [...state.tasks.values()]
    .filter((other) => other.worktree?.stashed && other.worktree.path !== worktree.path)
    .filter((other) => ranAtOnce(task, other))
    .map(({ plan }) => plan.id);
  if (others.length === 0) return worktree;
  const named = others.slice(0, MOST_NAMED).join(", ") + (others.length > MOST_NAMED ? " and others" : "");
  const warning = `It used git stash at the same time as ${named}. Worktrees share one stash, so edits may have been swapped: look at each task's diff.`;
  return { ...worktree, warnings: [...(worktree.warnings ?? []), warning] };
}
