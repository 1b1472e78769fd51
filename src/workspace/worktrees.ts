import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { WorktreeReport } from "../core/events/worker.js";
import type { Environment } from "../core/team.js";
import { taskFolder } from "../journal/layout.js";
import { writeWhole } from "../os/files.js";
import { runGit } from "./git.js";
import { requireGitDir } from "./integrity.js";

/** Stored in the task's folder once its worktree is whole. */
export interface Worktree {
  path: string;
  /** Where the task's `cwd` is within it. */
  cwd: string;
  branch: string;
  base: string;
  /** The checkout that it was made from. */
  origin: string;
  /** Whether `base` is another task's work. */
  handedOn?: boolean;
  /** The branch that it started from, and so lands on unless another is named. */
  target?: string | undefined;
  /** The target has been merged into it after that attempt's landing failed, or with `merging` that has begun. */
  handedBack?: { attempt: number; merging: { head: string; tip: string } | null };
  /** The files that this merge left in conflict. */
  conflicts?: string[];
  /** The folder of the run that made it, where a later run has reused its task. */
  madeBy?: string;
  /** It was lost, and making it again has begun. */
  unfinished?: true;
  isSetUp?: true;
  /** What it has to do without. */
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

/** A look must not take a lock that the worker's own git may want. */
export function gitWith(env: Environment, showsErrors = false): Git {
  return (cwd, ...args) => runGit(args, { cwd, env: { ...env, GIT_OPTIONAL_LOCKS: "0" }, showsErrors });
}

/** What is checked out, unless the worker has left that for a look at the past, and its commits behind. */
export async function workIn(run: Git, { path, branch, base }: Worktree): Promise<string> {
  const hasNews = (revision: string): Promise<string> =>
    run(path, "rev-list", "-1", "--ignore-missing", revision, `^${base}`, "--");
  const own = `refs/heads/${branch}`;
  return !(await hasNews("HEAD")) && (await hasNews(own)) ? own : "HEAD";
}

/** What has changed since the starting point, committed or not. With no branch checked out, it names the commit. */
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
  const filesChanged = changes.length + dirty.filter((line) => line.startsWith("??")).length;
  return {
    path,
    branch: ref === "HEAD" ? head : ref.replace("refs/heads/", ""),
    commits: Number(commits),
    filesChanged,
    insertions: total(0),
    deletions: total(1),
    uncommitted: dirty.length,
    ...(warnings.length > 0 && { warnings }),
  };
}
