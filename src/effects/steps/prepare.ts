import type { WorktreeOrder } from "../../workspace/prepare.js";
import type { StepCommand } from "./command.js";

export const prepare: StepCommand = ({ store, paneward, env }, { attempt, spec }, problemFile) => {
  const { runDir, runId, setup, state } = store;
  const from = spec.worktree?.from ?? null;
  const lastBranchOf = (taskId: string | null): string | null =>
    state.tasks.get(taskId ?? "")?.worktree?.branch ?? null;
  const order: WorktreeOrder = {
    ...{ runDir, runId, nonce: setup.nonce, taskId: spec.id, cwd: spec.cwd },
    lastBranch: lastBranchOf(spec.id),
    from: from === null ? null : { taskId: from, lastBranch: lastBranchOf(from) },
    catchUp: attempt.cause === "asked",
  };
  return {
    argv: [...paneward, "step", "prepare", problemFile, JSON.stringify(order)],
    cwd: "/",
    env: env(),
    timeoutMs: spec.timeoutMs,
  };
};
