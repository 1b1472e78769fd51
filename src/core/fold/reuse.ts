import type { EventData } from "../events/index.js";
import { setPhase } from "../task-index.js";
import { payload, type TaskScope } from "./folder.js";
import { openAttempt } from "./task.js";

/**
 * Gives a reused task an attempt that has already ended.
 * Its result, conversation and worktree are then found in the same way as any other task's.
 */
export function reuseSuccess(scope: TaskScope, data: EventData<"task.reused">): void {
  const { state, task, atMs } = scope;
  if (task.phase !== "queued" || task.attempts.length > 0 || task.plan.group) return;
  const { runId, result, resultFile, agent, job, worktree = null } = data;
  openAttempt(scope, { wantsPane: false, agent: agent?.name });
  for (const attempt of task.attempts) {
    attempt.reusedFrom = runId;
    attempt.carriedOn = agent?.hadOwnUi ?? false;
    attempt.stage = {
      is: "ended",
      verdict: {
        outcome: "succeeded",
        result: typeof result === "string" ? payload(result, resultFile) : null,
        failure: null,
        lostTo: null,
      },
      remains: { atMs, survived: false, leftovers: [], revoked: true, collected: true },
    };
    if (attempt.agent) attempt.agent.session = agent?.session ?? null;
    if (attempt.job && job) Object.assign(attempt.job, job, { state: "completed" });
  }
  Object.assign(task, { worktree, stale: false });
  setPhase(state, task, "succeeded");
}
