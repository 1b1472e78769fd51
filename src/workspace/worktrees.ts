import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { WorktreeReport } from "../core/events/worker.js";
import type { Environment } from "../core/team.js";
import { taskFolder } from "../journal/layout.js";
import { writeWhole } from "../os/files.js";
import { runGit } from "./git.js";
import { requireGitDir } from "./integrity.js";
import { linesIn } from "./new-lines.js";

/** The record of a worktree. It is stored in the task's folder once the worktree is complete. */
export interface Worktree {
  path: string;
  /** The task's `cwd` inside the worktree. */
  cwd: string;
  branch: string;
  base: string;
  /** The checkout that the worktree was made from. */
  origin: string;
  /** Whether `base` is another task's work. */
  handedOn?: boolean;
  /** The branch that the worktree started from. The work lands there unless another branch is named. */
  target?: string | undefined;
  /**
   * The target was merged into the worktree after the landing of `attempt` failed.
   * `merging` is set while that merge is under way.
   */
  handedBack?: { attempt: number; merging: { head: string; tip: string } | null };
  /** The files that this merge left in conflict. */
  conflicts?: string[];
  /** The folder of the run that made the worktree. Set when a later run has reused the task. */
  madeBy?: string;
  /** The worktree was lost, and is not yet fully made again. */
  unfinished?: true;
  isSetUp?: true;
  /** What could not be set up in the worktree. */
  warnings?: string[];
}

export const recordFile = (runDir: string, taskId: string): string =>
  join(taskFolder(runDir, taskId), "worktree.json");

export function worktreeOf(runDir: string, taskId: string): Worktree | null {
  const file = recordFile(runDir, taskId);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null;
}

export function saveWorktree(
  { runDir, taskId }: { runDir: string; taskId: string },
  worktree: Worktree,
): void {
  writeWhole(recordFile(runDir, taskId), `${JSON.stringify(worktree)}\n`, { fsync: true });
}

/** Runs git in a folder, and gives what it prints. */
export type Git = (folder: string, ...args: string[]) => Promise<string>;

/** Runs git without optional locks. Reading a worktree must not take a lock that the worker's own git may need. */
export function gitWith(env: Environment, showsErrors = false): Git {
  return (cwd, ...args) => runGit(args, { cwd, env: { ...env, GIT_OPTIONAL_LOCKS: "0" }, showsErrors });
}

/**
 * The revision that holds the work, which is usually HEAD.
 * It is the task's branch if only that has new commits, as when the worker has checked out an old commit to look at.
 */
export async function workIn(run: Git, { path, branch, base }: Worktree): Promise<string> {
  const hasNews = (revision: string): Promise<string> =>
    run(path, "rev-list", "-1", "--ignore-missing", revision, `^${base}`, "--");
  const own = `refs/heads/${branch}`;
  return !(await hasNews("HEAD")) && (await hasNews(own)) ? own : "HEAD";
}

/**
 * What has changed since the worktree's starting point, committed or not.
 * With no branch checked out, `branch` is the commit's id.
 */
export async function reportOn(run: Git, worktree: Worktree): Promise<WorktreeReport> {
  const { path, base, warnings = [] } = worktree;
  requireGitDir(worktree);
  const work = await workIn(run, worktree);
  const lines = async (...args: string[]): Promise<string[]> =>
    (await run(path, ...args)).split("\n").filter(Boolean);
  const [[head = "", ref = ""], [commits], changes, dirty] = await Promise.all([
    lines("rev-parse", work, "--symbolic-full-name", work),
    lines("rev-list", "--count", `${base}..${work}`),
    lines("diff", "--numstat", base, ...(work === "HEAD" ? [] : [work]), "--"),
    lines("status", "--porcelain", "--untracked-files=all"),
  ]);
  const total = (column: number): number =>
    changes.reduce((sum, line) => sum + (Number(line.split("\t")[column]) || 0), 0);
  const untracked = dirty.filter((line) => line.startsWith("??")).length;
  const added = untracked > 0 ? await run(path, "ls-files", "-z", "--others", "--exclude-standard") : "";
  return {
    path,
    branch: ref === "HEAD" ? head : ref.replace("refs/heads/", ""),
    commits: Number(commits),
    filesChanged: changes.length + untracked,
    insertions: total(0) + linesIn(path, added.split("\0")),
    deletions: total(1),
    uncommitted: dirty.length,
    ...(warnings.length > 0 && { warnings }),
  };
}
