import { existsSync } from "node:fs";
import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { loadExeca } from "../os/execa.js";
import { withoutRepository } from "./git.js";
import { snapshotOf } from "./snapshot.js";
import { gitWith, type Worktree } from "./worktrees.js";

/** All of a task's work lies between `base` and `commit`. `cwd` is a folder in which git knows both commits. */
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

/** The commit to compare the work with. Commits that the work has merged from its target are not its own changes. */
async function baseOf({ origin, base, target }: Worktree, commit: string, env: Environment): Promise<string> {
  if (!target) return base;
  const list = (...args: string[]): Promise<string> => gitWith(env)(origin, "rev-list", ...args, "--");
  const merges = await list("--first-parent", "--merges", "--parents", commit, `^${base}`);
  for (const [, , merged] of merges.split("\n").map((line) => line.split(" "))) {
    if (!merged) continue;
    // Follow only the target's first parents. After a landing, its full history has all that the work has merged.
    const line = await list("--first-parent", "--ignore-missing", `refs/heads/${target}`, `^${base}`);
    if (line.includes(merged) && !(await list("-1", base, `^${merged}`))) return merged;
  }
  return base;
}

/** The range of a task's work. If the worktree's folder is gone, the work is taken from `lastBranch`. */
export async function rangeOf(
  worktree: Worktree,
  { taskId, lastBranch }: { taskId: string; lastBranch: string | null },
  env: Environment,
): Promise<WorkRange> {
  const { path, origin, branch, unfinished } = worktree;
  const upTo = async (cwd: string, commit: string): Promise<WorkRange> => ({
    cwd,
    base: await baseOf(worktree, commit, env),
    commit,
  });
  if (existsSync(path) && !unfinished) return upTo(path, await snapshotOf(worktree, taskId, env));
  const name = lastBranch ?? branch;
  const commit = await gitWith(env)(origin, "rev-parse", "--verify", `${name}^{commit}`).catch(() => {
    const message = `The worktree of ${taskId} has been removed, and so has its branch ${name}.`;
    throw refusal("worktree_gone", message, "Retry the task to do its work again.");
  });
  return upTo(origin, commit);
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

/** For a person to read: the files with their counts, and then the changes, decrypted where git can do that. */
export function readableDiff({ cwd, base, commit }: WorkRange, env: Environment): Promise<string> {
  return gitWith(env)(cwd, "diff", "--no-color", "--no-ext-diff", "--stat=76", "--patch", base, commit, "--");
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
  // A program that reads the diff may exit before the end, and a person may press Ctrl-C in the pager.
  return !failed || signal === "SIGPIPE" || signal === "SIGINT";
}
