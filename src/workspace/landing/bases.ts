import { needsOf } from "../../core/select.js";
import type { RunState, Task } from "../../core/state.js";
import { GitFailure } from "../git.js";
import { type Git, worktreeOf } from "../worktrees.js";
import type { Lander } from "./order.js";

export async function isAncestor(git: Git, folder: string, commit: string, of: string): Promise<boolean> {
  try {
    await git(folder, "merge-base", "--is-ancestor", commit, of);
    return true;
  } catch (error) {
    // Any exit code means no. That includes the case of a commit that git has since thrown away.
    if (error instanceof GitFailure && error.exitCode !== undefined) return false;
    throw error;
  }
}

/**
 * Commits in the work's history whose changes are on the branch, although the commits themselves are not.
 * They are squashed work, or uncommitted work that was handed on.
 * Unless told of them, git finds conflicts between the two copies.
 */
export async function absorbedCommits(
  { git, worktree, into }: Lander,
  state: RunState,
  task: Task,
  { tip, work }: { tip: string; work: string },
): Promise<string[]> {
  const line = new Set([task]);
  for (const member of line) for (const need of needsOf(state, member)) line.add(need);
  const landings = [...line].flatMap((member) => member.landings).filter((landing) => landing.into === into);
  if (landings.length === 0) return [];
  const { origin } = worktree;
  const snapshots = [...line]
    .map(({ plan }) => worktreeOf(state.runDir, plan.id))
    .flatMap((other) => (other?.handedOn && other.origin === origin ? [other.base] : []));
  const history = (await git(origin, "rev-list", "--format=%H %T", work, `^${tip}`, "--"))
    .split("\n")
    .map((entry) => entry.split(" "));
  const absorbed: string[] = [];
  for (const landing of landings) {
    const [found] =
      history.find(
        ([commit = "", tree]) =>
          commit === landing.work || (tree === landing.tree && snapshots.includes(commit)),
      ) ?? [];
    if (found && (await isAncestor(git, origin, landing.commit, tip))) absorbed.push(found);
  }
  return absorbed;
}
