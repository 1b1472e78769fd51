import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../core/digest.js";
import { refusal } from "../core/errors.js";
import { commandFor, quoteCommand, type RunAddress } from "../core/quote.js";
import { writeWhole } from "../os/files.js";
import { type Git, recordFile, type Worktree, workIn, worktreeOf } from "./worktrees.js";

/** A worker may have switched to a branch of its own, or to none. `lastBranch` is where it was last seen. */
interface TaskBranch {
  taskId: string;
  lastBranch: string | null;
}

export interface WorktreeOrder extends RunAddress, TaskBranch {
  nonce: string;
  cwd: string;
  /** The task whose work this one starts from. */
  from: TaskBranch | null;
  /** For a retry, before which the task that this one starts from may have been put right. */
  catchUp: boolean;
}

/** A name that git takes as part of a branch, and that no other id turns into. */
function slug(id: string): string {
  const plain = id.replace(/[^\w-]+/g, "-").replace(/^-+|-+$/g, "");
  return plain === id ? id : `${plain.slice(0, 40) || "task"}-${sha256(id).slice(0, 6)}`;
}

function save({ runDir, taskId }: WorktreeOrder, worktree: Worktree): void {
  writeWhole(recordFile(runDir, taskId), `${JSON.stringify(worktree)}\n`, { fsync: true });
}

/** The commit that a task's worktree starts from. */
async function startingPoint(git: Git, { runDir, from }: WorktreeOrder, origin: string): Promise<string> {
  const commit = (folder: string, revision: string): Promise<string> =>
    git(folder, "rev-parse", "--verify", `${revision}^{commit}`);
  const source = from && worktreeOf(runDir, from.taskId);
  if (!from || !source) return commit(origin, "HEAD");
  return existsSync(source.path)
    ? commit(source.path, await workIn(git, source))
    : commit(origin, from.lastBranch ?? source.branch);
}

async function catchUp(git: Git, order: WorktreeOrder, kept: Worktree): Promise<void> {
  const { path, origin, base } = kept;
  const tip = await startingPoint(git, order, origin);
  if (tip === base) return;
  // `--keep` keeps uncommitted work, and refuses where that is in the way.
  if ((await git(path, "rev-parse", "HEAD")) === base) await git(path, "reset", "--keep", tip);
  else if (await git(path, "rev-list", "-1", tip, "^HEAD", "--")) {
    throw refusal(
      "worktree_behind",
      `The work of ${order.from?.taskId} has changed since this task's worktree started from it, and that has commits of its own.`,
      `${quoteCommand(["git", "-C", path, "merge", "--no-edit", tip])} && ${commandFor(order, "retry", order.taskId)}`,
    );
  }
  save(order, { ...kept, base: tip });
}

async function make(git: Git, order: WorktreeOrder): Promise<void> {
  const { runDir, runId, nonce, taskId, cwd } = order;
  const [origin = "", prefix = ""] = (await git(cwd, "rev-parse", "--show-toplevel", "--show-prefix")).split(
    "\n",
  );
  const base = await startingPoint(git, order, origin);
  const path = join(runDir, "worktrees", slug(taskId));
  // Another run may have had this id and left its branch, which is not ours to move.
  const wanted = `paneward/${slug(runId)}/${slug(taskId)}`;
  const tip = await git(origin, "for-each-ref", "--format=%(objectname)", `refs/heads/${wanted}`);
  const ours = tip === "" || (tip === base && existsSync(path));
  const branch = ours ? wanted : `${wanted}-${nonce.slice(0, 6)}`;
  if (existsSync(path)) {
    // Its making was cut short. No worker has been in it, since there is no record.
    rmSync(path, { recursive: true });
    await git(origin, "worktree", "remove", "--force", "--force", path).catch(() => {});
  }
  await git(origin, "worktree", "add", "--quiet", "-B", branch, path, base);
  save(order, { path, cwd: join(path, prefix, "."), branch, base, origin });
}

/** Makes a task's worktree once, and keeps it across attempts. */
export async function prepareWorktree(git: Git, order: WorktreeOrder): Promise<void> {
  const kept = worktreeOf(order.runDir, order.taskId);
  if (!kept) return make(git, order);
  if (!existsSync(kept.path))
    await git(kept.origin, "worktree", "add", "--force", kept.path, order.lastBranch ?? kept.branch);
  if (order.catchUp && order.from) await catchUp(git, order, kept);
}
