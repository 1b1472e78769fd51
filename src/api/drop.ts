import { refusal } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import { commandFor } from "../core/quote.js";
import { requireOperator } from "../core/requests/index.js";
import { familyOf, hasEnded, keyOf, requireTask } from "../core/select.js";
import type { Task } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { workplaceOf } from "../effects/follow-up.js";
import { Specs } from "../effects/specs.js";
import { taskFolder } from "../journal/layout.js";
import { requireWithinReach } from "../journal/lock.js";
import { markerOf } from "../journal/setup.js";
import type { RunStore } from "../journal/store.js";
import { type FileLock, tryLock } from "../os/file-lock.js";
import { systemTable } from "../os/identity.js";
import { rangeOf } from "../workspace/diff.js";
import { mendLanding } from "../workspace/landing/mend.js";
import { discard, obstacleTo } from "../workspace/removal.js";
import { type Assessment, assess } from "../workspace/unlanded.js";
import { gitWith, type Worktree, worktreeOf } from "../workspace/worktrees.js";
import { noWorktree, withWorktrees } from "./task-diff.js";

export interface DroppedWorktree {
  runId: string;
  taskId: string;
  path: string;
  branch: string;
  /** A commit that holds the discarded, unlanded work, or null if there is none. Git keeps it for some weeks. */
  discarded: string | null;
}

interface Doomed extends Assessment {
  store: RunStore;
  task: Task;
  worktree: Worktree;
}

/** The unended tasks that need this task's worktree: they work in it, or have yet to start from it. */
function usersOf(store: RunStore, task: Task, { path }: Worktree): Task[] {
  const run = { store, specs: new Specs(store) };
  const isUser = ({ plan }: Task): boolean => {
    const spec = run.specs.of(plan.id);
    return spec.worktree?.from === task.plan.id || workplaceOf(run, spec).worktree?.path === path;
  };
  const unended = [...store.state.tasks.values()].filter((other) => !hasEnded(other));
  return [...familyOf(store.state, task).filter((other) => !hasEnded(other)), ...unended.filter(isUser)];
}

function requireUnused(store: RunStore, task: Task, worktree: Worktree): void {
  const { id, keepChildren } = task.plan;
  const user = usersOf(store, task, worktree)[0]?.plan.id;
  if (user !== undefined) {
    const message =
      user === id
        ? `Task ${id} has not ended.`
        : `Task ${user} has not ended, and needs the worktree of ${id}.`;
    throw refusal("task_live", message, `Wait for it, or stop it: ${commandFor(store, "cancel", user)}`);
  }
  if (!keepChildren) return;
  const table = systemTable();
  const markers = task.attempts.map((attempt) => markerOf(store.socketFolder, attempt));
  const kept = table.all().find(({ pid }) => markers.some((marker) => table.carries(pid, marker)));
  if (kept)
    throw refusal("task_live", `Task ${id} has left process ${kept.pid} running.`, `kill ${kept.pid}`);
}

async function examine(
  store: RunStore,
  taskId: string,
  env: Environment,
  locks: FileLock[],
): Promise<Doomed> {
  requireWithinReach(store);
  requireOperator(store.state, env.PANEWARD_TOKEN ?? null);
  const task = requireTask(store.state, taskId);
  const { id } = task.plan;
  const worktree = task.plan.worktree ? worktreeOf(store.runDir, id) : null;
  if (!worktree) throw noWorktree(store, task);
  // A retry may begin after the state is checked below. Such a retry finds this lock, and keeps out of the worktree.
  const lock = tryLock(taskFolder(store.runDir, id));
  if (!lock)
    throw refusal(
      "task_live",
      `The worktree of ${id} is being dropped already.`,
      commandFor(store, "status"),
    );
  locks.push(lock);
  store.sync();
  requireUnused(store, task, worktree);
  await mendLanding({ runDir: store.runDir, runId: store.runId, taskId: id, isGone: false }, env);
  store.sync();
  const obstacle = await obstacleTo(gitWith(env), worktree, store.runDir);
  if (obstacle)
    throw refusal(
      "worktree_kept",
      `The worktree of ${id} stays, since ${obstacle}.`,
      `Look at ${worktree.path}`,
    );
  return { store, task, worktree, ...(await assess(worktree, { state: store.state, taskId: id }, env)) };
}

async function drop(
  { store, task, worktree, unlanded, isDirty }: Doomed,
  env: Environment,
): Promise<DroppedWorktree> {
  const { runId, runDir } = store;
  const { path, branch } = worktree;
  const taskId = task.plan.id;
  // A worktree that git cannot read any more must still be removable.
  const work = unlanded
    ? await rangeOf(worktree, { taskId, lastBranch: branch }, env).catch(() => null)
    : null;
  // The drop is recorded before the removal, in case this process is killed between the two. Otherwise a task that
  // starts from the dropped task could mistake HEAD for the dropped work.
  store.append([attemptEvent(keyOf(task), "worktree.dropped", { unlanded: unlanded !== null })]);
  await discard(worktree, { runDir, taskId, force: unlanded !== null || isDirty }, env);
  return { runId, taskId, path, branch, discarded: work?.commit ?? null };
}

/** Removes ended tasks' worktrees and branches. If one of them is refused, none is removed. */
export async function dropWorktrees(
  named: { store: RunStore; taskId: string }[],
  force: boolean,
  env: Environment,
): Promise<DroppedWorktree[]> {
  const locks: FileLock[] = [];
  try {
    const doomed: Doomed[] = [];
    for (const { store, taskId } of named) {
      for (const id of withWorktrees(store, taskId))
        if (!doomed.some((one) => one.task.plan.id === id && one.store.runDir === store.runDir))
          doomed.push(await examine(store, id, env, locks));
    }
    const unsafe = force ? undefined : doomed.find(({ unlanded }) => unlanded);
    if (unsafe) {
      const { store, task, unlanded } = unsafe;
      throw refusal(
        "unlanded_work",
        `The worktree of ${task.plan.id} has work that has not landed: ${unlanded}. Nothing was dropped.`,
        `To see it: ${commandFor(store, "diff", task.plan.id)}. To discard it: ${commandFor(store, "drop", task.plan.id, "--force")}`,
      );
    }
    const dropped: DroppedWorktree[] = [];
    for (const one of doomed) dropped.push(await drop(one, env));
    return dropped;
  } finally {
    for (const lock of locks) lock.release();
  }
}
