import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { refusal } from "../core/errors.js";
import type { Task } from "../core/state.js";
import type { TaskSpec } from "../core/team.js";
import { runFolder } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import { type Worktree, worktreeOf } from "../workspace/worktrees.js";
import { Specs } from "./specs.js";

/** The task that a follow-up continues, in this run or an earlier one. */
export function followedTask(
  store: RunStore,
  { followUp }: TaskSpec,
): { store: RunStore; task: Task } | null {
  if (!followUp) return null;
  const home =
    followUp.runId === null ? store : new RunStore(runFolder(dirname(dirname(store.runDir)), followUp.runId));
  const task = home.state.tasks.get(followUp.taskId);
  return task ? { store: home, task } : null;
}

interface Workplace {
  cwd: string;
  worktree: Worktree | null;
}

/** A folder of the checkout stands for the same one in the worktree. */
function within(worktree: Worktree, cwd: string): Workplace {
  const inner = relative(worktree.origin, realpathSync(cwd));
  const isOutside = /^\.\.(\/|$)/.test(inner) || realpathSync(cwd).startsWith(dirname(worktree.path));
  return isOutside ? { cwd, worktree: null } : { cwd: join(worktree.path, inner), worktree };
}

/** Where a task works. A follow-up with no worktree of its own stays where its conversation was. */
export function workplaceOf(run: { store: RunStore; specs: Specs }, first: TaskSpec): Workplace {
  let { store, specs } = run;
  let spec = first;
  let ownCwd: string | undefined;
  while (!spec.worktree) {
    if (spec.followUp?.ownCwd) ownCwd ??= spec.cwd;
    const followed = followedTask(store, spec);
    if (!followed) return { cwd: ownCwd ?? spec.cwd, worktree: null };
    if (followed.store !== store) specs = new Specs(followed.store);
    store = followed.store;
    spec = specs.of(followed.task.plan.id);
  }
  const worktree = worktreeOf(store.runDir, spec.id);
  if (worktree && (spec === first || existsSync(worktree.path)))
    return ownCwd ? within(worktree, ownCwd) : { cwd: worktree.cwd, worktree };
  if (ownCwd || spec === first) return { cwd: ownCwd ?? spec.cwd, worktree: null };
  throw refusal(
    "worktree_gone",
    `The worktree of ${store.runId}/${spec.id}, which this task continues, has been removed.`,
    "Give this task a cwd, or worktree: true.",
  );
}
