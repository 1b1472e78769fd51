import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { refusal } from "../core/errors.js";
import type { Task } from "../core/state.js";
import type { TaskSpec } from "../core/team.js";
import { runFolder } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import { Specs } from "./specs.js";
import { type Worktree, worktreeOf } from "./worktrees.js";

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

/** Where a task works. A follow-up with no folder or worktree of its own stays where its conversation was. */
export function workplaceOf(
  run: { store: RunStore; specs: Specs },
  first: TaskSpec,
): { cwd: string; worktree: Worktree | null } {
  let { store, specs } = run;
  let spec = first;
  while (!spec.worktree && !spec.followUp?.ownCwd) {
    const followed = followedTask(store, spec);
    if (!followed) break;
    if (followed.store !== store) specs = new Specs(followed.store);
    store = followed.store;
    spec = specs.of(followed.task.plan.id);
  }
  const worktree = spec.worktree && worktreeOf(store.runDir, spec.id);
  if (spec !== first && spec.worktree && !(worktree && existsSync(worktree.path))) {
    throw refusal(
      "worktree_gone",
      `The worktree of ${store.runId}/${spec.id}, which this task continues, has been removed.`,
      "Give this task a cwd, or worktree: true.",
    );
  }
  return { cwd: worktree?.cwd ?? spec.cwd, worktree };
}
