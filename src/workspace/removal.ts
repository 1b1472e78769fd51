import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { RunStore } from "../journal/store.js";
import { worktreesFolder } from "../journal/worktree-home.js";
import { whileLocked } from "../os/await-lock.js";
import { removeTree, unlockFolders } from "../os/remove-tree.js";
import { tipOf } from "./branch.js";
import { contentsOf, homeOf, isInRunFolder, relink, removeIfEmpty } from "./home.js";
import { intactGitDir, otherCheckoutOf, requireGitDir } from "./integrity.js";
import { mendLanding, repositoryOf } from "./landing/mend.js";
import { trailsIn } from "./landing/trail.js";
import { assess } from "./unlanded.js";
import { type Git, gitWith, recordFile, type Worktree, worktreeOf } from "./worktrees.js";

export interface WorktreeVerdict {
  path: string;
  branch: string | null;
  /** Why the worktree is kept. Null if it was removed, or would be in a dry run. */
  keptFor: string | null;
  /** The worktree was to be removed, and the removal failed. */
  failed?: true;
}

/** Why a worktree must not be removed, even if its work may be thrown away. */
export async function obstacleTo(git: Git, worktree: Worktree, runDir: string): Promise<string | null> {
  const { path, cwd, branch } = worktree;
  if (!isOwn(path, worktree.madeBy ?? runDir)) return "its run has been copied or moved";
  const gitDir = intactGitDir(path);
  if (gitDir && existsSync(join(gitDir, "locked"))) return "it is locked";
  // git ignores a `.paneward` folder, so git would remove the runs in it without objecting.
  if ([path, cwd].some((folder) => existsSync(join(folder, ".paneward")))) return "it holds runs of its own";
  if (trailsIn(await repositoryOf(git, worktree)).some((trail) => trail.worktree.path === path))
    return "its work is being landed";
  const other = await otherCheckoutOf(git, worktree, branch);
  return other === undefined ? null : `its branch is checked out in ${other}`;
}

/** Removes a worktree, its branch and its record. Without the record, a retry makes the worktree afresh. */
export async function discard(
  worktree: Worktree,
  { runDir, taskId, force }: { runDir: string; taskId: string; force: boolean },
  env: Environment,
): Promise<void> {
  const git = gitWith(env);
  const repository = await repositoryOf(git, worktree);
  const { path, origin, branch } = worktree;
  const listed = (await git(origin, "worktree", "list", "--porcelain")).split("\n");
  (force ? removeTree : unlockFolders)(path);
  // Without --force, git refuses a worktree that has changed meanwhile, which is wanted.
  // It also refuses any worktree with submodules, so only those get the flag.
  const flags = existsSync(path) && existsSync(join(requireGitDir(worktree), "modules")) ? ["--force"] : [];
  // Another git that lists the worktrees could trip over a half-removed entry.
  await whileLocked(repository, env, async () => {
    if (existsSync(path) || listed.includes(`worktree ${path}`))
      await git(origin, "worktree", "remove", ...flags, path);
    relink(path);
    if (await tipOf(git, origin, branch)) await git(origin, "branch", "-D", branch);
  });
  rmSync(recordFile(runDir, taskId));
}

/**
 * Whether a worktree's path belongs to this run. Once the folder of worktrees has been deleted, nothing records its
 * owner. The path then counts as the run's, since only the branch is left to judge.
 */
function isOwn(path: string, runDir: string): boolean {
  const link = worktreesFolder(runDir);
  return (
    isInRunFolder(path, runDir) ||
    dirname(path) === homeOf(runDir) ||
    (!existsSync(link) && !existsSync(dirname(path)))
  );
}

/**
 * Clears up after every killed `paneward merge` of the run's tasks, and ends the checks that those merges left running.
 */
export async function mendLandings({ runDir, runId, state }: RunStore, env: Environment): Promise<void> {
  // Errors are ignored here. The sweep keeps a worktree that cannot be read or mended, and gives the reason.
  for (const { plan } of state.tasks.values())
    await mendLanding({ runDir, runId, taskId: plan.id, isGone: false }, env).catch(() => {});
}

/** Removes an ended run's worktrees that hold no unlanded work, with their branches, and says what became of each. */
export async function sweepWorktrees(
  store: RunStore,
  { env, dryRun }: { env: Environment; dryRun: boolean },
): Promise<WorktreeVerdict[]> {
  const git = gitWith(env);
  const { runDir, state } = store;
  const verdicts: WorktreeVerdict[] = [];
  for (const { plan } of state.tasks.values()) {
    let verdict: WorktreeVerdict = { path: recordFile(runDir, plan.id), branch: null, keptFor: null };
    try {
      const worktree = plan.worktree ? worktreeOf(runDir, plan.id) : null;
      if (!worktree) continue;
      const { path, branch } = worktree;
      verdict = { path, branch, keptFor: null };
      const taskId = plan.id;
      const obstacle = await obstacleTo(git, worktree, runDir);
      const { unlanded, isDirty } = obstacle
        ? { unlanded: obstacle, isDirty: false }
        : await assess(worktree, { state, taskId }, env);
      verdict.keptFor = unlanded;
      if (unlanded === null && !dryRun)
        await discard(worktree, { runDir, taskId, force: isDirty }, env).catch((error) => {
          verdict.failed = true;
          throw error;
        });
    } catch (error) {
      verdict.keptFor = messageOf(error);
    }
    verdicts.push(verdict);
  }
  const home = homeOf(runDir);
  const strays = (home ? contentsOf(home) : []).filter(
    (path) => !verdicts.some((verdict) => verdict.path === path),
  );
  if (home && !dryRun) removeIfEmpty(home, runDir);
  return [
    ...verdicts,
    ...strays.map((path) => ({ path, branch: null, keptFor: "the run has no record of it" })),
  ];
}
