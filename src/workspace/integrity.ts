import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { refusal } from "../core/errors.js";
import { quoteCommand } from "../core/quote.js";
import { writeWhole } from "../os/files.js";
import type { Git, Worktree } from "./worktrees.js";

/** Where one of git's pointer files leads, or null if it is no such file. */
function targetOf(file: string): string | null {
  try {
    return resolve(dirname(file), readFileSync(file, "utf8").replace(/^gitdir: |\r?\n$/g, ""));
  } catch {
    return null;
  }
}

function belongsTo(gitDir: string, path: string): boolean {
  const back = targetOf(join(gitDir, "gitdir"));
  return back !== null && existsSync(dirname(back)) && realpathSync(dirname(back)) === realpathSync(path);
}

export function intactGitDir(path: string): string | null {
  const gitDir = targetOf(join(path, ".git"));
  return gitDir !== null && belongsTo(gitDir, path) ? gitDir : null;
}

/** The worktree's own git folder in the repository. Throws unless that folder and the worktree point at each other. */
export function requireGitDir({ path }: Pick<Worktree, "path">): string {
  const gitDir = intactGitDir(path);
  if (gitDir) return gitDir;
  throw refusal(
    "worktree_broken",
    `${path} is no longer a worktree of its repository: its .git file, or git's record of it, is lost.`,
    "Retry the task that owns it. If that cannot repair it, move the folder away first, and it is made again from its branch.",
  );
}

export async function commonDirOf(git: Git, folder: string): Promise<string> {
  return resolve(folder, await git(folder, "rev-parse", "--git-common-dir"));
}

/**
 * Puts a lost `.git` file back. `git worktree repair` is not used, because it also rewrites the user's own worktrees.
 */
export async function repair(git: Git, worktree: Worktree): Promise<void> {
  const { path, origin } = worktree;
  const pointer = join(path, ".git");
  if (!intactGitDir(path) && !statSync(pointer, { throwIfNoEntry: false })?.isDirectory()) {
    const entries = join(await commonDirOf(git, origin), "worktrees");
    const gitDir = (existsSync(entries) ? readdirSync(entries) : [])
      .map((name) => join(entries, name))
      .find((entry) => belongsTo(entry, path));
    if (gitDir) writeWhole(pointer, `gitdir: ${gitDir}\n`, { mode: 0o644 });
  }
  requireGitDir(worktree);
}

export async function otherCheckoutOf(
  git: Git,
  { path, origin }: Worktree,
  branch: string,
): Promise<string | undefined> {
  return (await git(origin, "worktree", "list", "--porcelain"))
    .split("\n\n")
    .map((entry) => entry.split("\n"))
    .filter((lines) => lines.includes(`branch refs/heads/${branch}`))
    .map(([first = ""]) => first.slice("worktree ".length))
    .find((folder) => folder !== path);
}

/**
 * Refuses a branch that is checked out elsewhere. The task's commits would move the branch under that other checkout.
 */
export async function requireBranchFree(git: Git, worktree: Worktree, branch: string): Promise<void> {
  const other = await otherCheckoutOf(git, worktree, branch);
  if (other === undefined) return;
  throw refusal(
    "branch_in_use",
    `The task's branch ${branch} is checked out in ${other}.`,
    `Leave it there, then retry: ${quoteCommand(["git", "-C", other, "switch", "--detach"])}`,
  );
}

/** Removes the lock file of a git process that was killed. A lock taken after `goneAtMs` belongs to another process. */
export function clearLock(file: string, goneAtMs: number): void {
  const lock = `${file}.lock`;
  if (existsSync(lock) && Math.floor(statSync(lock).mtimeMs) <= goneAtMs) rmSync(lock, { force: true });
}

/** The same for each lock that git takes in a worktree. */
export async function clearLocks(
  git: Git,
  worktree: Worktree,
  branch: string,
  goneAtMs: number,
): Promise<void> {
  const gitDir = requireGitDir(worktree);
  const ref = join(await commonDirOf(git, worktree.path), "refs/heads", branch);
  for (const file of [join(gitDir, "index"), join(gitDir, "HEAD"), ref]) clearLock(file, goneAtMs);
}
