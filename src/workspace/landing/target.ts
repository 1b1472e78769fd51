import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../../core/errors.js";
import { commandFor, type RunAddress } from "../../core/quote.js";
import { tipOf } from "../branch.js";
import type { Git, Worktree } from "../worktrees.js";
import type { Checkout } from "./trail.js";

/**
 * The local branch that a revision stands for. A remote branch stands for the local branch of the same name.
 * Any other revision stands for the branch that is checked out.
 */
export async function branchBehind(
  git: Git,
  origin: string,
  revision: string | null,
): Promise<string | null> {
  const ref = revision === null ? "" : await git(origin, "rev-parse", "--symbolic-full-name", revision);
  const name = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(ref)?.[1];
  if (name && (await tipOf(git, origin, name))) return name;
  return (await git(origin, "branch", "--show-current")) || null;
}

/** The branch that a task lands on. */
export async function targetOf(
  git: Git,
  order: RunAddress & { taskId: string; into: string | null },
  { origin, target, branch }: Worktree,
): Promise<string> {
  const into = order.into ?? target ?? (await branchBehind(git, origin, null));
  if (into !== null && into !== branch) return into;
  throw refusal(
    "no_target",
    into === null ? `${origin} has no branch checked out to land on.` : `${into} is the task's own branch.`,
    commandFor(order, "merge", order.taskId, "--into", "BRANCH"),
  );
}

/** A branch's tip, and the checkout that has the branch. The tip is "" if there is no such branch. */
export async function findBranch(
  git: Git,
  { origin, commonDir, into }: { origin: string; commonDir: string; into: string },
): Promise<{ tip: string; checkout: Checkout | null }> {
  const ref = `refs/heads/${into}`;
  const listed = await git(
    origin,
    "for-each-ref",
    "--format=%(refname)%00%(objectname)%00%(worktreepath)",
    ref,
  );
  const [name, tip = "", place = ""] = listed.split("\0");
  if (name !== ref) return { tip: "", checkout: null };
  // If the git folder lies apart from its checkout, as a submodule's does, git names the git folder instead.
  const path = place === commonDir ? origin : place;
  if (path === "" || !existsSync(join(path, ".git"))) return { tip, checkout: null };
  const found = await git(path, "rev-parse", "--absolute-git-dir", "--symbolic-full-name", "HEAD");
  const [gitDir = "", head] = found.split("\n");
  return { tip, checkout: head === ref ? { path, gitDir } : null };
}

/** During a rebase git does not show the branch as checked out, but the branch still must not be moved. */
export function isBeingRebased(commonDir: string, into: string): boolean {
  const entries = join(commonDir, "worktrees");
  return [commonDir, ...(existsSync(entries) ? readdirSync(entries) : []).map((name) => join(entries, name))]
    .flatMap((gitDir) => ["rebase-merge", "rebase-apply"].map((kind) => join(gitDir, kind, "head-name")))
    .some((file) => existsSync(file) && readFileSync(file, "utf8").trimEnd() === `refs/heads/${into}`);
}

const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

/** The operation, such as a merge or a rebase, that is unfinished in a checkout. */
export function operationIn(gitDir: string): string | undefined {
  return Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitDir, file)))?.[1];
}
