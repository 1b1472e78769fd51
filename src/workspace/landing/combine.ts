import { existsSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { quoteCommand } from "../../core/quote.js";
import { whileLocked } from "../../os/await-lock.js";
import { removeTree } from "../../os/remove-tree.js";
import { furnish } from "../furnish.js";
import { findHook, hooksFolderOf, runHook } from "../hooks.js";
import { NOBODY } from "../snapshot.js";
import { followSubmodules } from "../submodules.js";
import type { Git, Worktree } from "../worktrees.js";
import { borrowIgnored } from "./borrow.js";
import { parseChanges } from "./changes.js";
import { runToEnd } from "./command.js";
import { commit, NO_HOUSEKEEPING } from "./commit.js";
import { type Lander, nameFiles, notLanded } from "./order.js";
import { combinationFolder } from "./trail.js";

export interface Parts {
  tip: string;
  work: string;
  /** The work descends directly from the tip, so the branch can be fast-forwarded to it. */
  isAhead: boolean;
  /** Commits that count as merged already. */
  absorbed: string[];
}

const COMMIT_HOOKS = ["pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

export async function removeCombination(git: Git, worktree: Worktree): Promise<void> {
  const path = combinationFolder(worktree);
  if (!existsSync(path)) return;
  const remove = (): Promise<string> =>
    git(worktree.origin, "worktree", "remove", "--force", "--force", path);
  // git fails on read-only folders and on a half-made worktree. The second try fails if git has no entry left.
  await remove().catch(() => {
    removeTree(path);
    return remove().catch(() => {});
  });
}

async function checkOut(lander: Lander, start: string, source: string): Promise<Worktree> {
  const { git, env, order, worktree, trail, outputFd } = lander;
  const path = combinationFolder(worktree);
  const place = { ...worktree, path, cwd: join(path, relative(worktree.path, worktree.cwd)) };
  await whileLocked(trail.commonDir, env, async () => {
    await removeCombination(git, worktree);
    mkdirSync(path, { recursive: true });
    await git(
      worktree.origin,
      "worktree",
      "add",
      "--quiet",
      "--force",
      "--no-checkout",
      "--detach",
      path,
      start,
    );
  });
  for (const warning of await furnish(place, { copy: order.copy, source, outputFd }, env))
    lander.say(warning);
  return place;
}

function mendInWorktree({ worktree, into }: Lander, what: string): string {
  return `Run ${quoteCommand(["git", "-C", worktree.path, "merge", into])} and ${what}`;
}

/**
 * Gives the combination the untracked files that it needs. They come from `setup`, or else from the task's worktree.
 */
async function makeReady(lander: Lander, { path, cwd }: Worktree): Promise<void> {
  const { git, order, worktree, into } = lander;
  if (!order.setup) return existsSync(worktree.path) ? borrowIgnored(git, worktree.path, path) : undefined;
  lander.say("Setting up the combination.");
  const failure = await runToEnd(lander, order.setup, cwd);
  if (failure === null) return;
  const message = `On the work combined with ${into}, the worktree's setup ${failure}.`;
  throw notLanded(lander, "setup_failed", message, mendInWorktree(lander, "mend the cause"));
}

export async function unmergedIn(git: Git, folder: string): Promise<string[]> {
  const entries = (await git(folder, "ls-files", "-z", "--unmerged")).split("\0").filter(Boolean);
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

async function messageFor(
  { git, order, worktree, into }: Lander,
  { tip, work, absorbed }: Parts,
): Promise<string> {
  if (order.message !== null) return order.message;
  if (!order.squash) return `Merge branch '${worktree.branch}' into ${into}`;
  const log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B"];
  const listed = await git(worktree.origin, ...log, work, "--not", tip, ...absorbed, "--");
  const messages = listed.split("\0").map((message) => message.trim());
  return [...new Set(messages.filter(Boolean))].join("\n\n") || order.title;
}

/** Leaves the merge staged on the tip. Gives false if there is nothing to commit. */
async function merge(lander: Lander, path: string, { tip, work, absorbed }: Parts): Promise<boolean> {
  const { git, order, worktree, into } = lander;
  const manner = order.squash ? ["--squash", "--ff"] : ["--no-commit", "--no-ff"];
  await git(path, ...NO_HOUSEKEEPING, "merge", "--quiet", ...manner, work).catch(async (error) => {
    const files = await unmergedIn(git, path);
    if (files.length === 0) throw error;
    const message = `The work conflicts with ${into} in: ${nameFiles(files)}`;
    throw notLanded(lander, "merge_conflict", message, mendInWorktree(lander, "resolve that"));
  });
  if (absorbed.length > 0) await git(path, "update-ref", "HEAD", tip);
  const mayBeEmpty = order.squash || absorbed.length > 0;
  if (!mayBeEmpty && !existsSync(join(path, ".gitmodules"))) return true;
  const changes = parseChanges(await git(path, "diff-index", "-z", "--cached", tip, "--"));
  for (const warning of await followSubmodules(git, path, changes, worktree.path)) lander.say(warning);
  return !mayBeEmpty || changes.length > 0;
}

/** Makes the commit that joins the work to the tip. Gives null if the tip has all of the work's changes. */
async function commitMerge(lander: Lander, parts: Parts): Promise<Worktree | null> {
  const { git, env, order, worktree, outputFd } = lander;
  const { tip, absorbed } = parts;
  const parents = [tip, ...new Set(absorbed)].flatMap((parent) => ["-p", parent]);
  // This temporary commit has the absorbed commits as parents, so that git finds the right merge base.
  const start =
    absorbed.length > 0
      ? await git(worktree.origin, ...NOBODY, "commit-tree", ...parents, "-m", "Base", `${tip}^{tree}`)
      : tip;
  const place = await checkOut(lander, start, worktree.origin);
  const [hasChanges, hooks, message] = await Promise.all([
    merge(lander, place.path, parts),
    hooksFolderOf(git, place.path),
    messageFor(lander, parts),
  ]);
  if (!hasChanges) return null;
  if (order.check || COMMIT_HOOKS.some((name) => findHook(hooks, name))) await makeReady(lander, place);
  const hook = !order.squash && findHook(hooks, "pre-merge-commit");
  const failure = hook && (await runHook(hook, [], { cwd: place.path, env, outputFd }));
  if (failure) {
    const complaint = `The pre-merge-commit hook refused the work (${failure}).`;
    throw notLanded(lander, "commit_refused", complaint, mendInWorktree(lander, "mend the cause"));
  }
  await commit(lander, place.path, message);
  return place;
}

async function requireGreen(lander: Lander, { cwd }: Worktree): Promise<void> {
  const { order, into } = lander;
  if (!order.check) return;
  lander.say(`Checking the work combined with ${into}.`);
  const failure = await runToEnd(lander, order.check, cwd);
  if (failure === null) return;
  const message = `On the work combined with ${into}, its check ${failure}.`;
  throw notLanded(lander, "check_failed", message, mendInWorktree(lander, "mend the cause"));
}

/** Combines the work with the tip in a separate worktree, and checks the combination. Gives the branch's next tip. */
export async function combine(lander: Lander, parts: Parts): Promise<string> {
  const { git, order, worktree } = lander;
  if (parts.isAhead && !order.squash) {
    if (!order.check) return parts.work;
    const place = await checkOut(
      lander,
      parts.work,
      existsSync(worktree.path) ? worktree.path : worktree.origin,
    );
    await makeReady(lander, place);
    await requireGreen(lander, place);
    return parts.work;
  }
  const place = await commitMerge(lander, parts);
  if (!place) return parts.tip;
  // Read before the check, which could make commits of its own.
  const combined = await git(place.path, "rev-parse", "HEAD");
  await requireGreen(lander, place);
  return combined;
}
