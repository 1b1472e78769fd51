import { existsSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import type { RunStore } from "../journal/store.js";
import { git } from "./git.js";
import { recordFile, type Worktree, worktreeOf } from "./worktrees.js";

export interface WorktreeVerdict {
  path: string;
  branch: string | null;
  /** Why it stays, or null if it has gone or would go. */
  keptFor: string | null;
}

async function tipOf({ origin, branch }: Worktree, env: Environment): Promise<string> {
  return git(origin, env, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
}

async function reasonToKeep(worktree: Worktree, env: Environment): Promise<string | null> {
  const { path, cwd, origin } = worktree;
  const tips = [await tipOf(worktree, env)].filter(Boolean);
  if (existsSync(path)) {
    // git ignores a state folder, so it would not object to removing the work in it.
    if ([path, cwd].some((folder) => existsSync(join(folder, ".paneward"))))
      return "it holds runs of its own";
    const status = ["status", "--porcelain", "--untracked-files=all", "--ignore-submodules=none"];
    if (await git(path, { ...env, GIT_OPTIONAL_LOCKS: "0" }, ...status)) return "it has uncommitted changes";
    // A file that is marked skip-worktree or assume-unchanged never shows in the status.
    const unwatched = (await git(path, env, "ls-files", "-vz"))
      .split("\0")
      .filter((entry) => /^[a-zS]/.test(entry));
    if (unwatched.some((entry) => existsSync(join(path, entry.slice(2)))))
      return "it has files whose changes git is told to overlook";
    // The worker may have committed on a detached HEAD.
    tips.push(await git(path, env, "rev-parse", "HEAD"));
  }
  // Another task's branch may be removed next, so being merged into one does not count.
  const merged = ["--not", "HEAD", "--exclude=paneward/*", "--branches"];
  const unmerged = tips.length > 0 && (await git(origin, env, "rev-list", "-1", ...tips, ...merged, "--"));
  return unmerged ? "it has unmerged commits" : null;
}

async function remove(worktree: Worktree, env: Environment): Promise<void> {
  const { path, origin, branch } = worktree;
  const listed = (await git(origin, env, "worktree", "list", "--porcelain")).split("\n");
  // Without --force, git itself refuses one that is locked or has changed meanwhile.
  if (existsSync(path) || listed.includes(`worktree ${path}`))
    await git(origin, env, "worktree", "remove", path);
  if (await tipOf(worktree, env)) await git(origin, env, "branch", "-D", branch);
}

/** Removes an ended run's clean and merged worktrees with their branches, and says what became of each. */
export async function sweepWorktrees(
  { runDir, state }: RunStore,
  { env, dryRun }: { env: Environment; dryRun: boolean },
): Promise<WorktreeVerdict[]> {
  const folder = join(runDir, "worktrees");
  const verdicts: WorktreeVerdict[] = [];
  for (const { plan } of state.tasks.values()) {
    let verdict: WorktreeVerdict = { path: recordFile(runDir, plan.id), branch: null, keptFor: null };
    try {
      const worktree = plan.worktree ? worktreeOf(runDir, plan.id) : null;
      if (!worktree) continue;
      const { path, branch } = worktree;
      verdict = { path, branch, keptFor: null };
      verdict.keptFor =
        dirname(path) === folder ? await reasonToKeep(worktree, env) : "its run has been copied or moved";
      if (verdict.keptFor === null && !dryRun) {
        await remove(worktree, env);
        // Without its record, a retry makes the worktree afresh.
        rmSync(recordFile(runDir, plan.id));
      }
    } catch (error) {
      verdict.keptFor = messageOf(error);
    }
    verdicts.push(verdict);
  }
  const strays = (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .filter((path) => !verdicts.some((verdict) => verdict.path === path));
  return [
    ...verdicts,
    ...strays.map((path) => ({ path, branch: null, keptFor: "the run has no record of it" })),
  ];
}
