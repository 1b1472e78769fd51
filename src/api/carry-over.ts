import { constants, cpSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { hasOwnUi } from "../core/attendance.js";
import { attemptEvent } from "../core/events/draft.js";
import { resultOf } from "../core/reopening.js";
import { familyOf } from "../core/select.js";
import type { Task } from "../core/state.js";
import { taskFolder } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import { saveWorktree, worktreeOf } from "../workspace/worktrees.js";

/**
 * Whether a task's success can be reused. Its required children must have succeeded too, and any work in a worktree
 * must still exist or have landed.
 */
export function canCarryOver({ state, runDir }: RunStore, task: Task): boolean {
  const { plan, landings, discarded } = task;
  if (familyOf(state, task).some((one) => one.phase !== "succeeded" && !one.plan.optional)) return false;
  if (!plan.worktree || plan.kind === "job") return true;
  const worktree = worktreeOf(runDir, plan.id);
  return !discarded && (worktree ? existsSync(worktree.path) : landings.length > 0);
}

/** Copies the logs of the task's last attempt into the new run, where they become the logs of attempt 1. */
function copyFiles(from: RunStore, { plan, attempts }: Task, to: RunStore): void {
  const [source, target] = [taskFolder(from.runDir, plan.id), taskFolder(to.runDir, plan.id)];
  const prefix = `${attempts.length}.`;
  mkdirSync(target, { recursive: true, mode: 0o700 });
  for (const name of existsSync(source) ? readdirSync(source) : []) {
    const kind = name.startsWith(prefix) ? name.slice(prefix.length) : "";
    if (/^(log|screen|agent)\b/.test(kind))
      cpSync(join(source, name), join(target, `1.${kind}`), {
        recursive: true,
        mode: constants.COPYFILE_FICLONE,
      });
  }
  const worktree = worktreeOf(from.runDir, plan.id);
  if (worktree) saveWorktree({ runDir: to.runDir, taskId: plan.id }, { madeBy: from.runDir, ...worktree });
}

/** Gives a task of a new run the success that it had in an earlier one. */
export function carryOver(from: RunStore, task: Task, to: RunStore): void {
  const last = task.attempts.at(-1);
  const { agent, job, reusedFrom = from.runId } = last ?? {};
  const result = resultOf(task);
  const key = { taskId: task.plan.id, attempt: 1 };
  const landings = task.landings.filter(({ attempt }) => attempt === last?.attempt);
  copyFiles(from, task, to);
  to.append([
    attemptEvent(key, "task.reused", {
      runId: reusedFrom,
      result: result && from.read(result),
      agent: last && agent && { name: agent.name, session: agent.session, hadOwnUi: hasOwnUi(last) },
      job:
        job?.request && job.jobId !== null ? { request: job.request, jobId: job.jobId, url: job.url } : null,
      worktree: task.worktree,
    }),
    ...landings.map(({ attempt: _attempt, atMs: _atMs, ...data }) => attemptEvent(key, "task.landed", data)),
  ]);
}
