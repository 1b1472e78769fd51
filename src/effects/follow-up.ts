import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Conversation, conversationOf } from "../core/conversation.js";
import { refusal } from "../core/errors.js";
import { requireTask } from "../core/select.js";
import type { RunState } from "../core/state.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { setupFile } from "../journal/layout.js";
import { runFolder } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import { homeAround } from "../journal/worktree-home.js";
import { withoutRepository } from "../workspace/git.js";
import { withCeiling } from "../workspace/home.js";
import { requireGitDir } from "../workspace/integrity.js";
import { type Worktree, worktreeOf } from "../workspace/worktrees.js";
import { Specs } from "./specs.js";

/** A task's conversation, traced back into earlier runs. `storeOf` returns the store of any run in the conversation. */
export function readConversation(
  store: RunStore,
  { id, followUp }: TaskSpec,
): Conversation & { storeOf(state: RunState): RunStore } {
  const stores = new Map<RunState, RunStore>([[store.state, store]]);
  const openRun = (runId: string): RunState | null => {
    const runDir = runFolder(dirname(dirname(store.runDir)), runId);
    if (!existsSync(setupFile(runDir))) return null;
    const earlier = new RunStore(runDir);
    stores.set(earlier.state, earlier);
    return earlier.state;
  };
  const task = requireTask(store.state, id);
  // An added task's plan may come from an older release that did not store `followsEarlier`, so it is filled in here.
  const plan = followUp?.runId
    ? { ...task.plan, followsEarlier: `${followUp.runId}/${followUp.taskId}` }
    : task.plan;
  const conversation = conversationOf(store.state, { ...task, plan }, openRun);
  return { ...conversation, storeOf: (state) => stores.get(state) ?? store };
}

interface Workplace {
  cwd: string;
  worktree: Worktree | null;
}

/**
 * The variables that keep git within the worktree. For a task with no worktree of its own, the task's folder decides,
 * since a child task works in its parent's worktree.
 */
export function workplaceEnv(runDir: string, { cwd, worktree }: Workplace, env: Environment): Environment {
  const home = worktree ? dirname(worktree.path) : homeAround(cwd, dirname(runDir));
  if (!home) return env;
  return {
    ...withCeiling(withoutRepository(env), home),
    ...(worktree && { PANEWARD_CHECKOUT: worktree.origin }),
  };
}

/** Maps a folder of the checkout to the same folder in the worktree. */
function within(worktree: Worktree, cwd: string): Workplace {
  const inner = relative(worktree.origin, realpathSync(cwd));
  const isOutside = /^\.\.(\/|$)/.test(inner) || realpathSync(cwd).startsWith(dirname(worktree.path));
  return isOutside ? { cwd, worktree: null } : { cwd: join(worktree.path, inner), worktree };
}

/** Throws if a task works in a worktree that git no longer recognises as a worktree. */
export function requireSoundWorkplace(run: { store: RunStore; specs: Specs }, spec: TaskSpec): void {
  const { worktree } = workplaceOf(run, spec);
  if (worktree) requireGitDir(worktree);
}

/** Where a task works. A follow-up with no worktree of its own stays where its conversation was. */
export function workplaceOf(run: { store: RunStore; specs: Specs }, first: TaskSpec): Workplace {
  let { store, specs } = run;
  let spec = first;
  let ownCwd: string | undefined;
  while (!spec.worktree) {
    if (spec.followUp?.ownCwd) ownCwd ??= spec.cwd;
    if (!spec.followUp) return { cwd: ownCwd ?? spec.cwd, worktree: null };
    const { followed, storeOf } = readConversation(store, spec);
    if (!followed) return { cwd: ownCwd ?? spec.cwd, worktree: null };
    if (storeOf(followed.state) !== store) specs = new Specs(storeOf(followed.state));
    store = storeOf(followed.state);
    spec = specs.of(followed.task.plan.id);
  }
  const worktree = worktreeOf(store.runDir, spec.id);
  if (worktree && (spec === first || existsSync(worktree.path)))
    return ownCwd ? within(worktree, ownCwd) : { cwd: worktree.cwd, worktree };
  if (ownCwd || spec === first) return { cwd: ownCwd ?? spec.cwd, worktree: null };
  throw refusal(
    "worktree_gone",
    `The worktree of ${store.runId}/${spec.id}, which this task continues, has been removed.`,
    "Give this task a cwd, or worktree: true.",
  );
}
