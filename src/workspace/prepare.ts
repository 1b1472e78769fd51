import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../core/errors.js";
import { commandFor, quoteCommand, type RunAddress } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { taskFolder } from "../journal/layout.js";
import { whileLocked } from "../os/await-lock.js";
import { isLocked } from "../os/file-lock.js";
import { removeTree } from "../os/remove-tree.js";
import { type BranchOrder, chooseBranch, slug } from "./branch.js";
import { furnish } from "./furnish.js";
import { type HomeOrder, isInRunFolder, makeHome, relink } from "./home.js";
import { clearLock, clearLocks, commonDirOf, repair, requireBranchFree } from "./integrity.js";
import { type HandBack, handBack } from "./landing/hand-back.js";
import { branchBehind } from "./landing/target.js";
import { snapshotOf } from "./snapshot.js";
import { type Git, gitWith, saveWorktree, type Worktree, worktreeOf } from "./worktrees.js";

/** A worker may have switched to a branch of its own, or to none. `lastBranch` is where the worktree was last seen. */
interface TaskBranch {
  taskId: string;
  lastBranch: string | null;
}

export interface WorktreeOrder extends RunAddress, TaskBranch, BranchOrder, HomeOrder {
  cwd: string;
  /** The task whose work this one starts from. */
  from: (TaskBranch & { discarded?: boolean }) | null;
  /** The revision to start from, if there is no `from`. */
  base: string | null;
  copy: string[];
  /** Set for a retry: bring the worktree up to date, since the `from` task may have been redone meanwhile. */
  catchUp: boolean;
  /** When the last process that worked in the worktree was seen to be gone. Null if a process may be left. */
  emptyAtMs: number | null;
  /** The branch that the task lands on, if it names one. Without `from` or `base`, the worktree also starts there. */
  into?: string | null;
  handBack?: HandBack | null;
}

interface Preparation {
  git: Git;
  env: Environment;
  order: WorktreeOrder;
}

const isThere = (worktree: Worktree): boolean => existsSync(worktree.path) && !worktree.unfinished;

const sourceOf = ({ runDir, from }: WorktreeOrder): Worktree | null =>
  from && worktreeOf(runDir, from.taskId);

/** The commit that a task's worktree starts from. */
async function startingPoint({ git, env, order }: Preparation, origin: string): Promise<string> {
  const { from, base } = order;
  const commit = (revision: string): Promise<string> =>
    git(origin, "rev-parse", "--verify", `${revision}^{commit}`);
  const source = sourceOf(order);
  if (from?.discarded) {
    const message = `The work of ${from.taskId}, which this task starts from, has been dropped.`;
    throw refusal(
      "worktree_gone",
      message,
      commandFor(order, "retry", from.taskId, "--force", "--dependants"),
    );
  }
  if (from && source) {
    if (!isThere(source)) return commit(from.lastBranch ?? source.branch);
    await repair(git, source);
    return snapshotOf(source, from.taskId, env);
  }
  if (base === null && order.into)
    return commit(`refs/heads/${order.into}`).catch(() => {
      const message = `merge.into is ${JSON.stringify(order.into)}, which is no branch in ${origin}.`;
      throw refusal(
        "no_target",
        message,
        `Name another, or make it: ${quoteCommand(["git", "branch", order.into ?? ""])}`,
      );
    });
  if (base === null) return commit("HEAD");
  return commit(base).catch(() => {
    const message = `worktree.base is ${JSON.stringify(base)}, which is no commit in ${origin}.`;
    throw refusal("worktree_failed", message, "Fetch it, or name another branch, tag or commit.");
  });
}

async function catchUp(preparation: Preparation, kept: Worktree): Promise<void> {
  const { git, order } = preparation;
  const { path, origin, base } = kept;
  const tip = await startingPoint(preparation, origin);
  if (tip === base) return;
  // `--keep` keeps uncommitted changes, and refuses the reset if they are in the way.
  if ((await git(path, "rev-parse", "HEAD")) === base) await git(path, "reset", "--keep", tip);
  else if (await git(path, "rev-list", "-1", tip, "^HEAD", "--")) {
    throw refusal(
      "worktree_behind",
      `The work of ${order.from?.taskId} has changed since this task's worktree started from it, and that has commits of its own.`,
      `${quoteCommand(["git", "-C", path, "merge", "--no-edit", tip])} && ${commandFor(order, "retry", order.taskId)}`,
    );
  }
  saveWorktree(order, { ...kept, base: tip });
}

/** Adds a worktree at a path where no worker has left anything. The record is saved once the worktree is complete. */
async function add(
  { git, env, order }: Preparation,
  worktree: Worktree,
  ...checkout: string[]
): Promise<Worktree> {
  const { path, cwd, branch, base, origin, target } = worktree;
  const commonDir = await commonDirOf(git, origin);
  // The folder is an earlier start's, whose git may have been killed as it made the branch.
  if (existsSync(path)) clearLock(join(commonDir, "refs/heads", branch), performance.timeOrigin);
  removeTree(path);
  // A landing adds a worktree too, and git can fail on another worktree's half-made entry.
  await whileLocked(commonDir, env, async () => {
    // This fails if git has no entry for the path, which is the usual case.
    await gitWith(env)(origin, "worktree", "remove", "--force", "--force", path).catch(() => {});
    // If this step is cut short, the folder shows its next start that the branch is this task's own.
    mkdirSync(path, { recursive: true });
    await git(origin, "worktree", "add", "--quiet", "--no-checkout", path, ...checkout).catch((error) => {
      removeTree(path);
      throw error;
    });
  });
  relink(path);
  const from = sourceOf(order);
  const warnings = await furnish(
    worktree,
    { copy: order.copy, source: from && isThere(from) ? from.path : origin },
    env,
  );
  if (order.worktreeDir === null && isInRunFolder(path, order.runDir))
    warnings.push("It lies in the run's folder, where tools may find the checkout's files. Set worktreeDir.");
  const whole = { path, cwd, branch, base, origin, target, handedOn: order.from !== null, warnings };
  saveWorktree(order, whole);
  return whole;
}

async function make(preparation: Preparation): Promise<void> {
  const { git, env, order } = preparation;
  const place = await git(order.cwd, "rev-parse", "--show-toplevel", "--show-prefix");
  const [origin = "", prefix = ""] = place.split("\n");
  const base = await startingPoint(preparation, origin);
  const path = join(makeHome(order, origin, env), slug(order.taskId));
  const [branch, target] = await Promise.all([
    chooseBranch(git, origin, order, existsSync(path) ? base : null),
    order.into ?? sourceOf(order)?.target ?? branchBehind(git, origin, order.base),
  ]);
  const worktree = { path, cwd: join(path, prefix, "."), branch, base, origin, target: target ?? undefined };
  await requireBranchFree(git, worktree, branch);
  await add(preparation, worktree, "-B", branch, base);
}

async function remake(preparation: Preparation, lost: Worktree): Promise<Worktree> {
  const { git, env, order } = preparation;
  const branch = order.lastBranch ?? lost.branch;
  await requireBranchFree(git, lost, branch);
  makeHome(order, lost.origin, env);
  saveWorktree(order, { ...lost, unfinished: true });
  return add(preparation, lost, branch);
}

async function verify({ git, order }: Preparation, kept: Worktree): Promise<Worktree> {
  await repair(git, kept);
  const branch = await git(kept.path, "branch", "--show-current");
  if (branch) await requireBranchFree(git, kept, branch);
  if (order.emptyAtMs !== null) await clearLocks(git, kept, branch || kept.branch, order.emptyAtMs);
  return kept;
}

/** Makes a task's worktree once, and keeps it across attempts. */
export async function prepareWorktree(order: WorktreeOrder, env: Environment): Promise<void> {
  const preparation = { git: gitWith(env, true), env, order };
  if (isLocked(taskFolder(order.runDir, order.taskId)))
    throw refusal(
      "worktree_gone",
      "Its worktree is being dropped.",
      commandFor(order, "retry", order.taskId),
    );
  const known = worktreeOf(order.runDir, order.taskId);
  if (!known) return make(preparation);
  const kept = await (isThere(known) ? verify : remake)(preparation, known);
  if (order.catchUp && order.from) await catchUp(preparation, kept);
  if (order.handBack) await handBack(preparation.git, order, kept, order.handBack);
}
