import { sha256 } from "../core/digest.js";
import { refusal } from "../core/errors.js";
import type { Git } from "./worktrees.js";

/** The prefixes of tasks' branches. The second is used if an existing branch has the name that the first would need. */
export const BRANCH_FOLDERS = ["paneward", "paneward-tasks"] as const;

export interface BranchOrder {
  runId: string;
  taskId: string;
  nonce: string;
  /** The name that the task asks for. */
  branch: string | null;
}

/** Turns an id into a name that git accepts as part of a branch. Different ids give different names. */
export function slug(id: string): string {
  const plain = id.replace(/[^\w-]+/g, "-").replace(/^-+|-+$/g, "");
  return plain === id ? id : `${plain.slice(0, 40) || "task"}-${sha256(id).slice(0, 6)}`;
}

export async function tipOf(git: Git, origin: string, branch: string): Promise<string> {
  const ref = `refs/heads/${branch}`;
  // The pattern also matches branches below that name, such as `NAME/other`.
  const listed = await git(origin, "for-each-ref", "--format=%(refname) %(objectname)", ref);
  return listed.startsWith(`${ref} `) ? listed.slice(ref.length + 1) : "";
}

/**
 * Chooses the task's branch. An existing branch must not be moved, so its name counts as taken.
 * The exception is a branch at `ownTip`, which this task left when making its worktree was cut short.
 */
export async function chooseBranch(
  git: Git,
  origin: string,
  order: BranchOrder,
  ownTip: string | null,
): Promise<string> {
  const { runId, taskId, nonce, branch } = order;
  const isFree = async (name: string): Promise<boolean> =>
    ["", ownTip].includes(await tipOf(git, origin, name));
  if (branch !== null) {
    if (await isFree(branch)) return branch;
    const remedy =
      "Choose another worktree.branch, or delete that one. To start from it, name it as worktree.base.";
    throw refusal("branch_exists", `There is already a branch ${branch}.`, remedy);
  }
  const [usual, spare] = BRANCH_FOLDERS;
  const blockers = await Promise.all(
    [usual, `${usual}/${slug(runId)}`].map((name) => tipOf(git, origin, name)),
  );
  const wanted = `${blockers.some(Boolean) ? spare : usual}/${slug(runId)}/${slug(taskId)}`;
  return (await isFree(wanted)) ? wanted : `${wanted}-${nonce.slice(0, 6)}`;
}
