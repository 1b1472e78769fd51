import { refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import { hasMembers, needsOf, requireOneTask, requireTask } from "../core/select.js";
import type { Task } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { workplaceOf } from "../effects/follow-up.js";
import { Specs } from "../effects/specs.js";
import type { RunStore } from "../journal/store.js";
import { type ChangedFile, changedFiles, patchOf, rangeOf, type WorkRange } from "../workspace/diff.js";

export interface TaskDiff {
  runId: string;
  taskId: string;
  /** The commit that the task started from. */
  base: string;
  /** A commit with all of its work. */
  commit: string;
  files: ChangedFile[];
  /** Null with `stat`. */
  patch: string | null;
}

export function noWorktree(store: RunStore, { plan, attempts, phase }: Task): Error {
  const reason = !plan.worktree
    ? "has no worktree of its own"
    : attempts.length === 0
      ? `has not started (${phase}), and so has no worktree`
      : "has no worktree: it has been removed, or was never made";
  const remedy = plan.worktree ? commandFor(store, "status") : "git status";
  return refusal("no_worktree", `Task ${plan.id} of run ${store.runId} ${reason}.`, remedy);
}

/** For a group, the ids of its tasks that have a worktree. If there are no such tasks, just `taskId`. */
export function withWorktrees({ state }: RunStore, taskId: string): string[] {
  const task = requireTask(state, taskId);
  const members = hasMembers(task) ? needsOf(state, task).filter(({ worktree }) => worktree) : [];
  return members.length > 0 ? members.map(({ plan }) => plan.id) : [taskId];
}

/**
 * The range of commits with a task's work. For a follow-up, this covers everything in the worktree that it continues.
 */
export function workOf(store: RunStore, taskId: string, env: Environment): Promise<WorkRange> {
  store.sync();
  const task = requireOneTask(store.state, taskId, "diff");
  const specs = new Specs(store);
  const { worktree } = workplaceOf({ store, specs }, specs.of(task.plan.id));
  if (!worktree) throw noWorktree(store, task);
  return rangeOf(worktree, { taskId: task.plan.id, lastBranch: task.worktree?.branch ?? null }, env);
}

export async function diffOf(
  store: RunStore,
  taskId: string,
  stat: boolean,
  env: Environment,
): Promise<TaskDiff> {
  const range = await workOf(store, taskId, env);
  const [files, patch] = await Promise.all([changedFiles(range, env), stat ? null : patchOf(range, env)]);
  return { runId: store.runId, taskId, base: range.base, commit: range.commit, files, patch };
}
