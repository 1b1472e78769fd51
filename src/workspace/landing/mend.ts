import { existsSync } from "node:fs";
import { dirname } from "node:path";
import type { RunAddress } from "../../core/quote.js";
import type { Environment } from "../../core/team.js";
import { whileLocked } from "../../os/await-lock.js";
import { tryLock } from "../../os/file-lock.js";
import { clearLocks, commonDirOf, intactGitDir } from "../integrity.js";
import { type Git, gitWith, type Worktree, worktreeOf } from "../worktrees.js";
import { removeCombination } from "./combine.js";
import { endMarked } from "./command.js";
import { settleMove } from "./move.js";
import { dropTrail, queueFile, type Trail, trailsIn } from "./trail.js";

/** The git folder of a worktree's repository. An intact worktree gives the answer without starting git. */
export async function repositoryOf(git: Git, { path, origin }: Worktree): Promise<string> {
  const gitDir = intactGitDir(path);
  return gitDir ? dirname(dirname(gitDir)) : commonDirOf(git, origin);
}

/** Clears up after a landing whose process has died. Call it with the repository locked. */
export async function mendTrail(trail: Trail, env: Environment): Promise<void> {
  const { stage, worktree, markers } = trail;
  const git = gitWith(env);
  await Promise.all([endMarked(markers.git), endMarked(markers.commands)]);
  if (stage.is === "committing" && intactGitDir(worktree.path))
    await clearLocks(git, worktree, stage.branch, Date.now());
  await settleMove(trail, env, true);
  await removeCombination(
    git,
    existsSync(worktree.origin) ? worktree : { ...worktree, origin: trail.commonDir },
  );
  dropTrail(trail);
}

export interface MendOrder extends RunAddress {
  taskId: string;
  /**
   * The caller knows that the task's landing has no process left.
   * It is then mended even if another landing holds the branch's turn.
   */
  isGone: boolean;
}

/** Clears up after a task's landing that was cut short. Afterwards, the journal says whether the work has landed. */
export async function mendLanding({ runDir, taskId, isGone }: MendOrder, env: Environment): Promise<void> {
  const worktree = worktreeOf(runDir, taskId);
  if (!worktree || !existsSync(worktree.origin)) return;
  const commonDir = await repositoryOf(gitWith(env), worktree);
  const own = (): Trail[] =>
    trailsIn(commonDir).filter((trail) => trail.runDir === runDir && trail.taskId === taskId);
  if (own().length === 0) return;
  await whileLocked(commonDir, env, async () => {
    for (const trail of own()) {
      const turn = tryLock(queueFile(commonDir, trail.into));
      try {
        if (turn || isGone) await mendTrail(trail, env);
      } finally {
        turn?.release();
      }
    }
  });
}
