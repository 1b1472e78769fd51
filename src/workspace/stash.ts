import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Environment } from "../core/team.js";
import { runGit } from "./git.js";
import { requireGitDir } from "./integrity.js";
import type { Worktree } from "./worktrees.js";

/** Some file systems keep times in whole seconds. */
const SLACK_MS = 2000;

/** The ids of the loose objects whose files pass `isNew`. */
function looseObjects(objects: string, isNew: (path: string) => boolean): string[] {
  return readdirSync(objects)
    .filter((prefix) => /^[0-9a-f]{2}$/.test(prefix) && isNew(join(objects, prefix)))
    .flatMap((prefix) =>
      readdirSync(join(objects, prefix))
        .filter((rest) => /^[0-9a-f]+$/.test(rest) && isNew(join(objects, prefix, rest)))
        .map((rest) => prefix + rest),
    );
}

/**
 * Whether something has been stashed from one of these branches since `sinceMs`. A stash that was popped is in no
 * log, but its commits are still among the loose objects, and their subjects name the branch.
 */
export async function hasStashed(
  worktree: Worktree,
  branches: string[],
  sinceMs: number,
  env: Environment,
): Promise<boolean> {
  const gitDir = requireGitDir(worktree);
  const common = resolve(gitDir, readFileSync(join(gitDir, "commondir"), "utf8").trimEnd());
  const isNew = (path: string): boolean =>
    (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= sinceMs - SLACK_MS;
  // Hardly anything but a stash changes the `refs` folder itself, so this test spares most tasks the search.
  if (!isNew(join(common, "refs")) && !existsSync(join(common, "reftable"))) return false;
  const git = (ids: string[], ...args: string[]): Promise<string> =>
    runGit(args, { cwd: worktree.path, env, showsErrors: false, input: ids.map((id) => `${id}\n`).join("") });
  const typed = await git(looseObjects(join(common, "objects"), isNew), "cat-file", "--batch-check");
  const commits = typed.match(/^\w+(?= commit )/gm);
  if (!commits) return false;
  const subjects = (await git(commits, "rev-list", "--no-walk", "--stdin", "--format=%s")).split("\n");
  // Before version 2.36, git put only the last part of the branch's name in the subject.
  const starts = branches.flatMap((name) => [name, basename(name)]).map((name) => `index on ${name}: `);
  return subjects.some((subject) => starts.some((start) => subject.startsWith(start)));
}
