import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { copiesAmong } from "../furnish.js";
import { runGit } from "../git.js";
import { repair, requireGitDir } from "../integrity.js";
import { workIn } from "../worktrees.js";
import { parseStatus, STATUS } from "./changes.js";
import { commit } from "./commit.js";
import { type Lander, nameFiles, notLanded } from "./order.js";
import { operationIn } from "./target.js";
import { enter } from "./trail.js";

export interface Work {
  work: string;
  tree: string;
}

const UNMERGED = /U|AA|DD/;

const modifiedAtMs = (file: string): number | undefined =>
  lstatSync(file, { throwIfNoEntry: false })?.mtimeMs;

function hasMarkers(file: string): boolean {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const text = readFileSync(file, "latin1");
  return /^<{7} /m.test(text) && /^>{7} /m.test(text);
}

/**
 * An agent may not be allowed to run `git add`. So a conflict counts as resolved once its file has been changed and has
 * no conflict markers. A file that was committed with its markers is not resolved.
 */
function requireResolved(lander: Lander, gitDir: string, unmerged: string[]): void {
  const { path, conflicts = [] } = lander.worktree;
  const mergedAtMs = modifiedAtMs(join(gitDir, "MERGE_HEAD")) ?? Number.POSITIVE_INFINITY;
  const isUntouched = (file: string): boolean =>
    unmerged.includes(file) && (modifiedAtMs(join(path, file)) ?? Number.NaN) <= mergedAtMs;
  const left = [...new Set([...unmerged, ...conflicts])].filter(
    (file) => isUntouched(file) || hasMarkers(join(path, file)),
  );
  const operation = operationIn(gitDir) ?? "merge";
  if (left.length > 0) {
    const message = `The work has conflicts that are not resolved, in: ${nameFiles(left)}`;
    throw notLanded(lander, "merge_conflict", message, `Resolve them in ${path}`);
  }
  if (operation !== "merge")
    throw notLanded(
      lander,
      "merge_conflict",
      `A ${operation} of the work is unfinished.`,
      `Finish it in ${path}`,
    );
}

async function describe({ git }: Lander, folder: string, revision: string): Promise<Work & { ref: string }> {
  const found = await git(
    folder,
    "rev-parse",
    revision,
    `${revision}^{tree}`,
    "--symbolic-full-name",
    revision,
  );
  const [work = "", tree = "", ref = ""] = found.split("\n");
  return { work, tree, ref };
}

/** Commits what the task has left uncommitted, in its own worktree. Gives the commit that has all of its work. */
export async function commitWork(lander: Lander, lastBranch: string | null): Promise<Work> {
  const { git, env, order, worktree, trail } = lander;
  const { path, origin, branch } = worktree;
  if (!existsSync(path) || worktree.unfinished) return describe(lander, origin, lastBranch ?? branch);
  await repair(git, worktree);
  const gitDir = requireGitDir(worktree);
  const [head, status] = await Promise.all([
    describe(lander, path, "HEAD"),
    git(path, ...STATUS, "--untracked-files=all", "--ignore-submodules=dirty").then(parseStatus),
  ]);
  const pathsOf = (code: RegExp): string[] =>
    status.filter((entry) => code.test(entry.code)).map((entry) => entry.path);
  requireResolved(lander, gitDir, pathsOf(UNMERGED));
  const copies = await copiesAmong(git, origin, order.copy, pathsOf(/\?\?/));
  const isMerging = operationIn(gitDir) === "merge";
  const isDirty = isMerging || status.length > copies.length;

  const place = head.ref === `refs/heads/${branch}` ? "HEAD" : await workIn(git, worktree);
  if (!isDirty) return place === "HEAD" ? head : describe(lander, path, place);
  if (place !== "HEAD") {
    const message = "The task has left its branch, and has changed files since.";
    throw notLanded(lander, "commit_refused", message, `Commit that work to ${branch} in ${path}`);
  }
  enter(trail, { is: "committing", branch: head.ref.replace("refs/heads/", "") });
  const input = [".", ...copies.map((file) => `:(exclude,literal)${file}`)].join("\0");
  const add = ["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"];
  await runGit(add, { cwd: path, env, showsErrors: false, input });
  await commit(lander, path, isMerging ? null : (order.message ?? order.title));
  return describe(lander, path, "HEAD");
}
