import { writeSync } from "node:fs";
import { refusal } from "../../core/errors.js";
import { harmlessLine } from "../../core/plain-text.js";
import { commandFor, quoteCommand } from "../../core/quote.js";
import { requireTask } from "../../core/select.js";
import type { Environment } from "../../core/team.js";
import type { RunStore } from "../../journal/store.js";
import { whileLocked } from "../../os/await-lock.js";
import { withMarker } from "../../os/marks.js";
import { tipOf } from "../branch.js";
import { gitWith, saveWorktree, worktreeOf } from "../worktrees.js";
import { absorbedCommits, isAncestor } from "./bases.js";
import { combine, removeCombination } from "./combine.js";
import { mendTrail, repositoryOf } from "./mend.js";
import { moveBranch, recordLanding, runMergeHook } from "./move.js";
import { type Lander, type LandOrder, notLanded } from "./order.js";
import { targetOf } from "./target.js";
import { dropTrail, enter, type Landed, newMarker, queueFile, type Trail, trailOn } from "./trail.js";
import { commitWork } from "./work.js";

/** The most times that the work is combined with the branch, if somebody else moves the branch each time. */
const MAX_TRIES = 10;

export interface LandOptions {
  store: RunStore;
  env: Environment;
  outputFd: number;
  /** Throws if the task may no longer land. Called when the landing's turn comes, and again before the branch moves. */
  requireLandable(): void;
  signal?: AbortSignal | undefined;
}

async function requireTip(lander: Lander): Promise<string> {
  const { git, worktree, into } = lander;
  const tip = await tipOf(git, worktree.origin, into);
  if (tip) return tip;
  const first = `Name another, or make it with ${quoteCommand(["git", "branch", into])}`;
  throw notLanded(lander, "no_target", `There is no branch ${into} in ${worktree.origin}.`, first);
}

async function landInTurn(lander: Lander, { store, requireLandable }: LandOptions): Promise<Landed> {
  const { git, env, order, worktree, trail, into, signal } = lander;
  const task = requireTask(store.state, order.taskId);
  let tip = await requireTip(lander);
  const { work, tree } = await commitWork(lander, task.worktree?.branch ?? null);
  enter(trail, { is: "combining" });
  if (worktree.conflicts?.length) saveWorktree(order, { ...worktree, conflicts: [] });

  const earlier = task.landings.findLast((landing) => landing.into === into && landing.work === work);
  if (earlier && (await isAncestor(git, worktree.origin, earlier.commit, tip))) {
    const again = { into, work, tree, commit: tip, previous: tip, squashed: earlier.squashed };
    if (earlier.attempt !== order.attempt) recordLanding(trail, again);
    return again;
  }
  for (let tries = 1; ; tries++) {
    const [line, absorbed] = await Promise.all([
      git(worktree.origin, "rev-list", "--first-parent", "--parents", work, `^${tip}`, "--"),
      absorbedCommits(lander, store.state, task, { tip, work }),
    ]);
    // Work that has merged the branch into itself is not fast-forwarded.
    // A merge commit keeps the branch's own commits as its first parents.
    const isAhead = line.split("\n").at(-1)?.split(" ")[1] === tip;
    const commit = line === "" ? tip : await combine(lander, { tip, work, isAhead, absorbed });
    const squashed = line !== "" && (order.squash || commit === tip);
    const landed = { into, work, tree, commit, previous: tip, squashed };
    if (commit === tip) {
      recordLanding(trail, landed);
      return landed;
    }
    const moved = await whileLocked(trail.commonDir, env, () => {
      signal?.throwIfAborted();
      requireLandable();
      return moveBranch(lander, landed);
    });
    if (moved?.checkout) await runMergeHook(lander, moved.checkout);
    if (moved) return landed;
    if (tries === MAX_TRIES) {
      const message = `${into} moved each of the ${tries} times that the work was combined with it.`;
      throw notLanded(lander, "target_moving", message, "Wait until it is left alone");
    }
    lander.say(`${into} has moved meanwhile.`);
    tip = await requireTip(lander);
  }
}

/**
 * Lands a task's work once its turn on the branch has come.
 * The process may be killed at any point and this function called again. The work still lands only once.
 */
export async function land(order: LandOrder, options: LandOptions): Promise<Landed> {
  const { runDir, runId, taskId, attempt } = order;
  const { outputFd, signal } = options;
  const first = worktreeOf(runDir, taskId);
  if (!first)
    throw refusal(
      "no_worktree",
      `Task ${taskId} has no worktree, and so no work to land.`,
      commandFor(order, "status"),
    );
  const markers = { git: newMarker(), commands: newMarker() };
  const env = withMarker(options.env, markers.git);
  const git = gitWith(env);
  const [into, commonDir] = await Promise.all([targetOf(git, order, first), repositoryOf(git, first)]);
  const say = (line: string): void => void writeSync(outputFd, `${harmlessLine(`[paneward: ${line}]`)}\n`);
  function onWait(): void {
    const other = trailOn(commonDir, into);
    say(`Waiting for ${other ? `${other.runId}/${other.taskId}` : "another task"} to land on ${into}.`);
  }

  async function inTurn(): Promise<Landed> {
    const worktree = worktreeOf(runDir, taskId) ?? (first as Trail["worktree"]);
    const stage = { is: "combining" } as const;
    const trail: Trail = { runDir, runId, taskId, attempt, commonDir, into, worktree, markers, stage };
    await whileLocked(commonDir, env, async () => {
      const left = trailOn(commonDir, into);
      if (left) await mendTrail(left, env);
      options.requireLandable();
      enter(trail, stage);
    });
    try {
      return await landInTurn({ order, worktree, into, trail, git, env, outputFd, say, signal }, options);
    } finally {
      // If a move of the branch could not be settled, its trail stays, so that the next landing finishes the move.
      if (trail.stage.is !== "moving")
        await whileLocked(commonDir, env, async () => {
          await removeCombination(git, worktree);
          dropTrail(trail);
        });
    }
  }
  return whileLocked(queueFile(commonDir, into), env, inTurn, { onWait, signal });
}
