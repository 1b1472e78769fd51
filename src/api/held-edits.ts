import { editDiff } from "../agents/edit-diff.js";
import { readPlan } from "../agents/plan.js";
import type { ApprovalStatus } from "../core/report/types.js";
import { findCall } from "../core/requests/calls.js";
import { attemptFile } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";

/** Gives an agent's edit its `diff`. Any other call stays as it is. */
export function withDiff({ runDir, state }: RunStore, call: ApprovalStatus): ApprovalStatus {
  const { id, key, taskId, input, status, effect } = call;
  if (!key.startsWith("tool:")) return call;
  const plan = readPlan(attemptFile(runDir, { taskId, attempt: findCall(state, id).call.attempt }, "agent"));
  // A decided edit may have changed the file, and one outside the agent's folder may hold secrets.
  const diff = plan && editDiff(input, plan.cwd, status === "pending" && effect === "edit");
  return diff ? { ...call, diff } : call;
}
