import { awaitingRepair, landFaultOf } from "../../core/checks.js";
import { remainsOf } from "../../core/stage.js";
import type { RunState, Task } from "../../core/state.js";
import type { WorktreeOrder } from "../../workspace/prepare.js";
import type { StepCommand } from "./command.js";

/**
 * The time at which the task's previous attempt was seen to have no process left. Null if that attempt, a child or a
 * follow-up may still be at work in the worktree.
 */
function emptyAtMs(state: RunState, { plan, attempts }: Task): number | null {
  const mayShare = (other: Task): boolean =>
    !other.plan.worktree && (other.parent !== null || other.plan.follows !== null);
  if (plan.keepChildren || [...state.index.active].some(mayShare)) return null;
  const remains = remainsOf(attempts.at(-2));
  return remains && !remains.survived ? remains.atMs : null;
}

export const prepare: StepCommand = ({ store, paneward, env }, { task, attempt, spec }, problemFile) => {
  const { runDir, runId, setup, state } = store;
  const { from = null, base = null, branch = null, copy = [] } = spec.worktree ?? {};
  const lastBranchOf = (taskId: string | null): string | null =>
    state.tasks.get(taskId ?? "")?.worktree?.branch ?? null;
  const [into, refused] = [spec.merge?.into ?? null, awaitingRepair(task, attempt)];
  const order: WorktreeOrder = {
    ...{ runDir, runId, nonce: setup.nonce, taskId: spec.id, cwd: spec.cwd, base, branch, copy },
    worktreeDir: setup.team.worktreeDir ?? null,
    lastBranch: lastBranchOf(spec.id),
    from:
      from === null
        ? null
        : {
            taskId: from,
            lastBranch: lastBranchOf(from),
            discarded: state.tasks.get(from)?.discarded ?? false,
          },
    catchUp: attempt.cause === "asked",
    emptyAtMs: emptyAtMs(state, task),
    into,
    handBack: refused && landFaultOf(refused) ? { attempt: refused.attempt, into } : null,
  };
  return {
    argv: [...paneward, "step", "prepare", problemFile, JSON.stringify(order)],
    cwd: "/",
    env: env(),
    timeoutMs: spec.timeoutMs,
  };
};
