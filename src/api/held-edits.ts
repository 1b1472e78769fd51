import { editDiff } from "../agents/edit-diff.js";
import { readPlan } from "../agents/plan.js";
import type { ApprovalStatus } from "../core/report/types.js";
import { findCall } from "../core/requests/calls.js";
import { attemptFile } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";

/** Adds a `diff` to a call that is an agent's edit. Any other call is returned unchanged. */
export function withDiff({ runDir, state }: RunStore, call: ApprovalStatus): ApprovalStatus {
  const { id, key, taskId, input, status, effect } = call;
  if (!key.startsWith("tool:")) return call;
  const plan = readPlan(attemptFile(runDir, { taskId, attempt: findCall(state, id).call.attempt }, "agent"));
  // The file itself is read only for a pending edit inside the agent's folder. A decided edit may already have changed
  // the file, and a file outside that folder may hold secrets.
  const diff = plan && editDiff(input, plan.cwd, status === "pending" && effect === "edit");
  return diff ? { ...call, diff } : call;
}
