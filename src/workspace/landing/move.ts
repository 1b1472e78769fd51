import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, refusal } from "../../core/errors.js";
import { attemptEvent } from "../../core/events/draft.js";
import type { Environment } from "../../core/team.js";
import { appendEvents } from "../../journal/append.js";
import { journalFile } from "../../journal/layout.js";
import { tipOf } from "../branch.js";
import { GitFailure } from "../git.js";
import { findHook, hooksFolderOf, runHook } from "../hooks.js";
import { followSubmodules } from "../submodules.js";
import { gitWith } from "../worktrees.js";
import { isAncestor } from "./bases.js";
import { CheckoutUpdate } from "./checkout.js";
import { type Lander, nameFiles, notLanded } from "./order.js";
import { findBranch, isBeingRebased, operationIn } from "./target.js";
import { type Checkout, enter, type Landed, type Trail } from "./trail.js";

/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 2000;

export function recordLanding(trail: Trail, landed: Landed): void {
  if (existsSync(journalFile(trail.runDir)))
    appendEvents(trail, [attemptEvent(trail, "task.landed", landed)], { fsync: true });
}

async function requireRoom(
  lander: Lander,
  { path, gitDir }: Checkout,
  update: CheckoutUpdate,
): Promise<void> {
  if (!(await update.lock())) {
    const first = `Let that git finish, or if none is running remove ${join(gitDir, "index.lock")}`;
    throw notLanded(lander, "checkout_busy", `Another git has locked the index of ${path}.`, first);
  }
  const operation = operationIn(gitDir);
  if (operation)
    throw notLanded(lander, "checkout_busy", `A ${operation} is under way in ${path}.`, "Finish or abort it");
  const inTheWay = (what: string): Error =>
    notLanded(
      lander,
      "changes_in_the_way",
      `Uncommitted changes in ${path} are in the way: ${what}`,
      "Commit, stash or move them",
    );
  const files = await update.filesInTheWay();
  if (files.length > 0) throw inTheWay(nameFiles(files));
  await update.rehearse().catch((error) => {
    throw inTheWay(messageOf(error));
  });
}

/**
 * Removes the lock files of a killed `update-ref`. They are recognised by being empty or holding the landing's commit.
 */
function clearRefLocks({ commonDir, into }: Trail, { landed, checkout, sinceMs }: Moving): void {
  const refs = [join(commonDir, "refs/heads", into), join(checkout?.gitDir ?? commonDir, "HEAD")];
  for (const lock of refs.map((ref) => `${ref}.lock`).filter(existsSync)) {
    const isOurs = ["", landed.commit].includes(readFileSync(lock, "latin1").trim());
    if (isOurs && statSync(lock).mtimeMs > sinceMs - CLOCK_SLACK_MS) rmSync(lock, { force: true });
  }
}

type Moving = Extract<Trail["stage"], { is: "moving" }>;

/**
 * Finishes a move of the branch that went wrong or was cut short. Only the branch says whether the work has landed.
 * If it has, the checkout and the journal are brought up to date. If not, nothing has changed.
 * Call this with the repository locked.
 */
export async function settleMove(trail: Trail, env: Environment, wasKilled: boolean): Promise<boolean> {
  const { stage, worktree, commonDir, into } = trail;
  if (stage.is !== "moving") return false;
  const { landed } = stage;
  const git = gitWith(env);
  if (wasKilled) clearRefLocks(trail, stage);
  const origin = existsSync(worktree.origin) ? worktree.origin : commonDir;
  const { tip, checkout } = await findBranch(git, { origin, commonDir, into });
  const hasLanded = tip !== "" && (await isAncestor(git, origin, landed.commit, tip));
  const update = stage.checkout && new CheckoutUpdate(stage.checkout, landed, env);
  try {
    if (update && tip === landed.commit && checkout && checkout.path === stage.checkout?.path) {
      if (!(await update.lock())) {
        const message = `${into} has moved, and ${checkout.path} cannot follow while another git has locked its index.`;
        throw refusal("checkout_busy", message, "Let that git finish, then merge the task again.");
      }
      await update.complete();
      await followSubmodules(git, checkout.path, await update.changes(), worktree.path);
    }
  } finally {
    update?.unlock();
    if (hasLanded) recordLanding(trail, landed);
  }
  enter(trail, { is: "combining" });
  return hasLanded;
}

/**
 * Moves the branch, and updates the checkout that has it. Gives null if somebody else has moved the branch meanwhile.
 * Call this with the repository locked.
 */
export async function moveBranch(
  lander: Lander,
  landed: Landed,
): Promise<{ checkout: Checkout | null } | null> {
  const { git, env, order, worktree, trail, into } = lander;
  const { origin } = worktree;
  const { commonDir } = trail;
  const { tip, checkout } = await findBranch(git, { origin, commonDir, into });
  if (tip !== landed.previous) return null;
  if (isBeingRebased(commonDir, into))
    throw notLanded(lander, "checkout_busy", `${into} is being rebased.`, "Finish or abort that");
  const update = checkout && new CheckoutUpdate(checkout, landed, env);
  enter(trail, { is: "moving", landed, checkout, sinceMs: Date.now() });
  try {
    if (update) await requireRoom(lander, checkout, update);
    const reason = `paneward: land ${order.runId}/${order.taskId}`;
    await git(checkout?.path ?? origin, "update-ref", "-m", reason, `refs/heads/${into}`, landed.commit, tip);
    await update?.apply();
  } catch (error) {
    if (await settleMove(trail, env, error instanceof GitFailure && error.exitCode === undefined))
      return { checkout };
    if ((await tipOf(git, origin, into)) !== tip) return null;
    throw error;
  }
  update?.unlock();
  if (update)
    for (const warning of await followSubmodules(git, checkout.path, await update.changes(), worktree.path))
      lander.say(warning);
  recordLanding(trail, landed);
  enter(trail, { is: "combining" });
  return { checkout };
}

/** Runs the post-merge hook as `git merge` does. A failure of the hook does not undo the landing. */
export async function runMergeHook({ git, env, outputFd, say }: Lander, { path }: Checkout): Promise<void> {
  const hook = findHook(await hooksFolderOf(git, path), "post-merge");
  const failure = hook && (await runHook(hook, ["0"], { cwd: path, env: { ...env, PWD: path }, outputFd }));
  if (failure) say(`The post-merge hook failed (${failure}).`);
}
