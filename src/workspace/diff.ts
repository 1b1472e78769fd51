import { existsSync } from "node:fs";
import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { loadExeca } from "../os/execa.js";
import { withoutRepository } from "./git.js";
import { snapshotOf } from "./snapshot.js";
import { gitWith, type Worktree } from "./worktrees.js";

/** Two commits between which lies all of a task's work, and a folder in which git knows both. */
export interface WorkRange {
  cwd: string;
  base: string;
  commit: string;
}

export interface ChangedFile {
  path: string;
  /** Both are null for a binary file. */
  insertions: number | null;
  deletions: number | null;
}

/** `lastBranch` stands for a worktree whose folder is gone. */
export async function rangeOf(
  worktree: Worktree,
  { taskId, lastBranch }: { taskId: string; lastBranch: string | null },
  env: Environment,
): Promise<WorkRange> {
  const { path, origin, base, branch, unfinished } = worktree;
  if (existsSync(path) && !unfinished)
    return { cwd: path, base, commit: await snapshotOf(worktree, taskId, env) };
  const name = lastBranch ?? branch;
  const commit = await gitWith(env)(origin, "rev-parse", "--verify", `${name}^{commit}`).catch(() => {
    const message = `The worktree of ${taskId} has been removed, and so has its branch ${name}.`;
    throw refusal("worktree_gone", message, "Retry the task to do its work again.");
  });
  return { cwd: origin, base, commit };
}

export async function changedFiles(
  { cwd, base, commit }: WorkRange,
  env: Environment,
): Promise<ChangedFile[]> {
  const listed = await gitWith(env)(cwd, "diff-tree", "-r", "-z", "--numstat", base, commit);
  const count = (text = "-"): number | null => (text === "-" ? null : Number(text));
  return [...listed.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)].map(([, insertions, deletions, path = ""]) => ({
    path,
    insertions: count(insertions),
    deletions: count(deletions),
  }));
}

/** A patch for `git apply`, whatever the user's settings for diffs are. */
export async function patchOf({ cwd, base, commit }: WorkRange, env: Environment): Promise<string> {
  const patch = await gitWith(env)(cwd, "diff-tree", "-r", "--patch", "--binary", base, commit);
  return patch && `${patch}\n`;
}

/** Has git show the work on this process's terminal or stdout, with the user's pager, colours and diff tools. */
export async function showDiff(
  { cwd, base, commit }: WorkRange,
  flags: string[],
  env: Environment,
): Promise<boolean> {
  const { failed, signal, code } = await loadExeca()("git", ["diff", ...flags, base, commit, "--"], {
    ...{ cwd, env: withoutRepository(env), extendEnv: false },
    stdio: "inherit",
    reject: false,
  });
  if (code) throw refusal("worktree_failed", `git could not be started (${code}).`, "Put git on your PATH.");
  // A reader may leave before the end, and a person may press Ctrl-C in the pager.
  return !failed || signal === "SIGPIPE" || signal === "SIGINT";
}
