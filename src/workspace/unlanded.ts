import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Landing } from "../core/fold/landing.js";
import type { RunState } from "../core/state.js";
import type { Environment } from "../core/team.js";
import { BRANCH_FOLDERS, tipOf } from "./branch.js";
import { intactGitDir } from "./integrity.js";
import { overlookedFiles, snapshotOf } from "./snapshot.js";
import { submoduleWithWork } from "./submodules.js";
import { type Git, gitWith, type Worktree } from "./worktrees.js";

/**
 * Arguments that make `rev-list` select the user's branches.
 * Tasks' branches are left out, since they may be removed next. So is a detached HEAD, which may move on.
 */
const usersBranches = ({ branch }: Worktree): string[] => [
  ...[...BRANCH_FOLDERS.map((folder) => `${folder}/*`), branch].map((name) => `--exclude=${name}`),
  "--branches",
];

/** The landings that may hold a task's work: its own, and those of the tasks before and after it. */
function landingsAround({ tasks, index }: RunState, taskId: string): Landing[] {
  const [before, after] = [new Set([taskId]), new Set([taskId])];
  for (const id of before) for (const need of tasks.get(id)?.plan.needs ?? []) before.add(need);
  for (const id of after) for (const { plan } of index.dependants.get(id) ?? []) after.add(plan.id);
  return [...new Set([...before, ...after])].flatMap((id) => tasks.get(id)?.landings ?? []);
}

/** A landing counts only while one of the user's branches still has it. The user may have reset the branch since. */
async function stillLanded(git: Git, worktree: Worktree, landings: Landing[]): Promise<Landing[]> {
  const standing: Landing[] = [];
  for (const landing of landings) {
    const lacking = git(
      worktree.origin,
      "rev-list",
      "-1",
      landing.commit,
      "--not",
      ...usersBranches(worktree),
      "--",
    );
    if ((await lacking.catch(() => "pruned")) === "") standing.push(landing);
  }
  return standing;
}

/**
 * Whether a status entry is an untracked file that is identical in the checkout, as a file from `copy` is.
 * A landing leaves such files behind.
 */
function isCopy({ path, origin }: Worktree, entry: string): boolean {
  const [own, theirs] = [join(path, entry.slice(2)), join(origin, entry.slice(2))];
  const isFile = (file: string): boolean => lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
  return (
    entry.startsWith("? ") && isFile(own) && isFile(theirs) && readFileSync(own).equals(readFileSync(theirs))
  );
}

export interface Assessment {
  /** What would be lost with the worktree and its branch, or null. */
  unlanded: string | null;
  /** The worktree has uncommitted changes, so git would refuse to remove it. The changes may all have landed. */
  isDirty: boolean;
}

export async function assess(
  worktree: Worktree,
  { state, taskId }: { state: RunState; taskId: string },
  env: Environment,
): Promise<Assessment> {
  const git = gitWith(env);
  const { path, origin, branch, base, handedOn } = worktree;
  const landed = await stillLanded(git, worktree, landingsAround(state, taskId));

  /** Whether a commit has work that is on none of the user's branches, either as it is or squashed. */
  async function hasNews(commit: string, ...known: string[]): Promise<boolean> {
    const others = [...known, ...landed.map(({ work }) => work), ...usersBranches(worktree)];
    const [, tree] = (
      await git(origin, "rev-list", "-1", "--format=%T", "--ignore-missing", commit, "--not", ...others, "--")
    ).split("\n");
    // Compare trees too, because uncommitted work is handed on as one commit and lands as another.
    return tree !== undefined && !landed.some((landing) => landing.tree === tree);
  }

  let isDirty = false;
  const lost = (unlanded: string): Assessment => ({ unlanded, isDirty });
  const tips = [await tipOf(git, origin, branch)].filter(Boolean);
  if (existsSync(path)) {
    if (!intactGitDir(path))
      return lost("it is no longer a worktree of its repository, so git cannot read it");
    const status = [
      "status",
      "--porcelain=v2",
      "-z",
      "--no-renames",
      "--untracked-files=all",
      "--ignore-submodules=none",
    ];
    const entries = (await git(path, ...status)).split("\0").filter(Boolean);
    const changes = entries.filter((entry) => !(landed.length > 0 && isCopy(worktree, entry)));
    isDirty = entries.length > 0;
    // A task that started from this one may have landed these changes. It never got changes inside a submodule.
    const mayHaveLanded = landed.length > 0 && !changes.some((entry) => /^[1u] .. S/.test(entry));
    if (changes.length > 0 && (!mayHaveLanded || (await hasNews(await snapshotOf(worktree, taskId, env)))))
      return lost("it has uncommitted changes");
    if ((await overlookedFiles((...args) => git(path, ...args), path)).length > 0)
      return lost("it has files whose changes git is told to overlook");
    const submodule = await submoduleWithWork(git, path, origin);
    if (submodule) return lost(`its submodule ${submodule} has commits that are nowhere else`);
    // The worker may have committed on a detached HEAD.
    tips.push(await git(path, "rev-parse", "HEAD"));
  }
  for (const tip of new Set(tips))
    if (await hasNews(tip, ...(handedOn === false ? [base] : []))) return lost("it has unmerged commits");
  return { unlanded: null, isDirty };
}
