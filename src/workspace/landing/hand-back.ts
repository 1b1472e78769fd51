import type { RunAddress } from "../../core/quote.js";
import { tipOf } from "../branch.js";
import { clearLocks, requireGitDir } from "../integrity.js";
import { type Git, saveWorktree, type Worktree } from "../worktrees.js";
import { STATUS } from "./changes.js";
import { unmergedIn } from "./combine.js";
import { NO_HOUSEKEEPING } from "./commit.js";
import { operationIn, targetOf } from "./target.js";

/** The attempt whose work could not land, and the branch that the work was to land on. */
export interface HandBack {
  attempt: number;
  into: string | null;
}

/**
 * Merges the target branch into a task's worktree, once for each failed landing.
 * The agent then finds the conflict or the failure in its own worktree.
 */
export async function handBack(
  git: Git,
  order: RunAddress & { taskId: string },
  worktree: Worktree,
  { attempt, into: named }: HandBack,
): Promise<void> {
  const { path, origin, branch, handedBack } = worktree;
  const cutShort = handedBack?.attempt === attempt ? handedBack.merging : undefined;
  if (cutShort === null) return;
  const done = { ...worktree, handedBack: { attempt, merging: null } };
  if (cutShort) {
    await clearLocks(git, worktree, branch, Date.now());
    // Undo a merge that was cut short. The worktree was clean before it.
    // The first reset makes git track the files that the merge had added, so that the second reset removes them.
    for (const commit of [cutShort.tip, cutShort.head]) await git(path, "reset", "--quiet", "--hard", commit);
  } else if (operationIn(requireGitDir(worktree)) || (await git(path, ...STATUS, "--untracked-files=no"))) {
    return saveWorktree(order, done);
  }
  const into = await targetOf(git, { ...order, into: named }, worktree);
  const [tip, head] = await Promise.all([tipOf(git, origin, into), git(path, "rev-parse", "HEAD")]);
  if (!tip || !(await git(path, "rev-list", "-1", tip, `^${head}`, "--"))) return saveWorktree(order, done);
  saveWorktree(order, { ...worktree, handedBack: { attempt, merging: { head, tip } } });
  const merge = ["merge", "--quiet", "--ff", "--message", `Merge branch '${into}' into ${branch}`, tip];
  const failure = await git(path, ...NO_HOUSEKEEPING, ...merge).then(
    () => null,
    (error: unknown) => error,
  );
  if (failure && !operationIn(requireGitDir(worktree))) throw failure;
  const conflicts = failure ? await unmergedIn(git, path) : [];
  const { isSetUp, ...merged } = { ...done, base: tip, handedOn: false, conflicts };
  // The merged branch may need other packages, so the set-up runs again.
  // The exception is a merge with conflicts, whose markers could break the set-up.
  saveWorktree(order, conflicts.length > 0 && isSetUp ? { ...merged, isSetUp } : merged);
}
