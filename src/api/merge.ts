import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { PanewardError, refusal } from "../core/errors.js";
import { requireOperator } from "../core/requests/index.js";
import { requireLandable } from "../core/requests/landable.js";
import { membersOrSelf, requireTask } from "../core/select.js";
import type { Environment } from "../core/team.js";
import { MARKERS_VARIABLE } from "../core/worker-variables.js";
import { Specs } from "../effects/specs.js";
import { checkSetting } from "../effects/steps/check.js";
import { landOrderOf } from "../effects/steps/land.js";
import { inheritedEnv } from "../effects/worker-env.js";
import { attemptFile } from "../journal/layout.js";
import { requireWithinReach } from "../journal/lock.js";
import type { RunStore } from "../journal/store.js";
import { pickVariables } from "../os/variables.js";
import { land } from "../workspace/landing/land.js";
import { worktreeOf } from "../workspace/worktrees.js";
import type { MergeOptions } from "./options.js";
import { noWorktree } from "./task-diff.js";

export interface MergedTask {
  runId: string;
  taskId: string;
  into: string;
  /** The branch's tip afterwards. */
  commit: string;
  squashed: boolean;
  /** False if the branch had all of the work already. */
  moved: boolean;
}

function requireMergeable(store: RunStore, taskId: string, env: Environment, force: boolean): void {
  requireWithinReach(store);
  store.sync();
  requireOperator(store.state, env.PANEWARD_TOKEN ?? null);
  const task = requireTask(store.state, taskId);
  if (!task.plan.worktree) throw noWorktree(store, task);
  requireLandable(store.state, task, force);
  if (!worktreeOf(store.runDir, task.plan.id)) throw noWorktree(store, task);
}

/**
 * The ids of the tasks to merge for a task's or a group's name. Throws if one of the tasks cannot land, as far as that
 * is known without asking git.
 */
export function tasksToMerge(store: RunStore, name: string, env: Environment, force: boolean): string[] {
  store.sync();
  const ids = membersOrSelf(store.state, requireTask(store.state, name)).map(({ plan }) => plan.id);
  for (const id of ids) requireMergeable(store, id, env, force);
  return ids;
}

/** Lands an ended task's work from this process. Without `outputFd`, the output of the task's check goes to a log. */
export async function mergeTask(
  store: RunStore,
  taskId: string,
  callerEnv: Environment,
  { into, squash, message, force = false, signal, outputFd }: MergeOptions & { outputFd?: number },
): Promise<MergedTask> {
  const requireIt = (): void => requireMergeable(store, taskId, callerEnv, force);
  requireIt();
  const task = requireTask(store.state, taskId);
  const attempt = task.attempts.at(-1);
  if (!attempt) throw noWorktree(store, task);
  const specs = new Specs(store);
  const subject = { task, attempt, spec: specs.of(task.plan.id) };
  const context = { store, specs, env: () => inheritedEnv(callerEnv), binFolder: join(store.runDir, "bin") };
  // The landing's processes belong to the caller, so they get the caller's markers and `GPG_TTY`. They may ask for a
  // passphrase on the caller's terminal, and must not be taken for leftovers of the attempt.
  const { [MARKERS_VARIABLE]: _markers, ...own } = checkSetting(context, subject).env;
  const env = { ...own, ...pickVariables(callerEnv, new RegExp(`^(GPG_TTY|${MARKERS_VARIABLE})$`)) };
  const usual = landOrderOf(store, subject);
  const order = {
    ...usual,
    into: into ?? usual.into,
    squash: squash ?? usual.squash,
    message: message || null,
  };
  const log = attemptFile(store.runDir, attempt, "merge.log");
  const fd = outputFd ?? openSync(log, "a", 0o600);
  try {
    const landed = await land(order, { store, env, outputFd: fd, requireLandable: requireIt, signal });
    const { commit, previous, squashed } = landed;
    return {
      runId: store.runId,
      taskId: order.taskId,
      into: landed.into,
      commit,
      squashed,
      moved: commit !== previous,
    };
  } catch (error) {
    signal?.throwIfAborted();
    const isLogged =
      outputFd === undefined && error instanceof PanewardError && /^(check|setup)_failed$/.test(error.code);
    throw isLogged ? refusal(error.code, `${error.message} See ${log}`, error.remedy) : error;
  } finally {
    if (outputFd === undefined) closeSync(fd);
    store.sync();
  }
}
