import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { RunStore } from "../journal/store.js";
import { worktreesFolder } from "../journal/worktree-home.js";
import { removeTree, unlockFolders } from "../os/remove-tree.js";
import { BRANCH_FOLDERS, tipOf } from "./branch.js";
import { contentsOf, homeOf, isInRunFolder, relink, removeIfEmpty } from "./home.js";
import { intactGitDir, otherCheckoutOf, requireGitDir } from "./integrity.js";
import { overlookedFiles } from "./snapshot.js";
import { submoduleWithWork } from "./submodules.js";
import { type Git, gitWith, recordFile, type Worktree, worktreeOf } from "./worktrees.js";

export interface WorktreeVerdict {
  path: string;
  branch: string | null;
  /** Why it stays, or null if it has gone or would go. */
  keptFor: string | null;
  /** It was to go, and could not be removed. */
  failed?: true;
}

/** Why a worktree may not go, whatever is to become of the work in it. */
export async function obstacleTo(git: Git, worktree: Worktree, runDir: string): Promise<string | null> {
  const { path, cwd, branch } = worktree;
  if (!isOwn(path, runDir)) return "its run has been copied or moved";
  const gitDir = intactGitDir(path);
  if (gitDir && existsSync(join(gitDir, "locked"))) return "it is locked";
  // git ignores a state folder, so it would not object to removing the work in it.
  if ([path, cwd].some((folder) => existsSync(join(folder, ".paneward")))) return "it holds runs of its own";
  const other = await otherCheckoutOf(git, worktree, branch);
  return other === undefined ? null : `its branch is checked out in ${other}`;
}

/** What would be lost with a worktree and its branch, or null. */
export async function unlandedWork(git: Git, worktree: Worktree): Promise<string | null> {
  const { path, origin, branch, base, handedOn } = worktree;
  const tips = [await tipOf(git, origin, branch)].filter(Boolean);
  if (existsSync(path)) {
    if (!intactGitDir(path)) return "it is no longer a worktree of its repository, so git cannot read it";
    if (await git(path, "status", "--porcelain", "--untracked-files=all", "--ignore-submodules=none"))
      return "it has uncommitted changes";
    if ((await overlookedFiles((...args) => git(path, ...args), path)).length > 0)
      return "it has files whose changes git is told to overlook";
    const submodule = await submoduleWithWork(git, path, origin);
    if (submodule) return `its submodule ${submodule} has commits that are nowhere else`;
    // The worker may have committed on a detached HEAD.
    tips.push(await git(path, "rev-parse", "HEAD"));
  }
  // Another task's branch may be removed next, and a detached HEAD may move on, so neither counts.
  const others = [...BRANCH_FOLDERS.map((folder) => `${folder}/*`), branch].map(
    (name) => `--exclude=${name}`,
  );
  const merged = ["--not", ...(handedOn === false ? [base] : []), ...others, "--branches"];
  const unmerged = tips.length > 0 && (await git(origin, "rev-list", "-1", ...tips, ...merged, "--"));
  return unmerged ? "it has unmerged commits" : null;
}

/** Removes a worktree, its branch and its record. Without the record, a retry makes the worktree afresh. */
export async function discard(
  git: Git,
  worktree: Worktree,
  { runDir, taskId, force }: { runDir: string; taskId: string; force: boolean },
): Promise<void> {
  const { path, origin, branch } = worktree;
  const listed = (await git(origin, "worktree", "list", "--porcelain")).split("\n");
  (force ? removeTree : unlockFolders)(path);
  // Without --force, git itself refuses one that has changed meanwhile, but also any with submodules.
  const flags = existsSync(path) && existsSync(join(requireGitDir(worktree), "modules")) ? ["--force"] : [];
  if (existsSync(path) || listed.includes(`worktree ${path}`))
    await git(origin, "worktree", "remove", ...flags, path);
  relink(path);
  if (await tipOf(git, origin, branch)) await git(origin, "branch", "-D", branch);
  rmSync(recordFile(runDir, taskId));
}

/** Once the folder of worktrees has been deleted, nothing says whose it was, and only branches are left to judge. */
function isOwn(path: string, runDir: string): boolean {
  const link = worktreesFolder(runDir);
  return (
    isInRunFolder(path, runDir) ||
    dirname(path) === homeOf(runDir) ||
    (!existsSync(link) && !existsSync(dirname(path)))
  );
}

/** Removes an ended run's clean and merged worktrees with their branches, and says what became of each. */
export async function sweepWorktrees(
  { runDir, state }: RunStore,
  { env, dryRun }: { env: Environment; dryRun: boolean },
): Promise<WorktreeVerdict[]> {
  const git = gitWith(env);
  const verdicts: WorktreeVerdict[] = [];
  for (const { plan } of state.tasks.values()) {
    let verdict: WorktreeVerdict = { path: recordFile(runDir, plan.id), branch: null, keptFor: null };
    try {
      const worktree = plan.worktree ? worktreeOf(runDir, plan.id) : null;
      if (!worktree) continue;
      const { path, branch } = worktree;
      verdict = { path, branch, keptFor: null };
      verdict.keptFor = (await obstacleTo(git, worktree, runDir)) ?? (await unlandedWork(git, worktree));
      if (verdict.keptFor === null && !dryRun)
        await discard(git, worktree, { runDir, taskId: plan.id, force: false }).catch((error) => {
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
  if (home && !dryRun) removeIfEmpty(home);
  return [
    ...verdicts,
    ...strays.map((path) => ({ path, branch: null, keptFor: "the run has no record of it" })),
  ];
}
