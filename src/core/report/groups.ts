import { resultOf } from "../reopening.js";
import { hasMembers, membersOrSelf, needsOf } from "../select.js";
import { isUp } from "../services.js";
import type { RunState, Task } from "../state.js";
import type { ReadPayload } from "./inbox.js";
import type { GroupStatus, TaskStatus } from "./types.js";

export const NO_ITEMS = "No items, so there was nothing to do.";

/** A task's result, or null if it has none. A group's result is its tasks' results, one after another. */
export function resultText(state: RunState, task: Task, read: ReadPayload): string | null {
  const results = membersOrSelf(state, task).flatMap((member) => resultOf(member) ?? []);
  if (!task.plan.group) return results[0] ? read(results[0]) : null;
  if (results.length === 0 && task.plan.group.size !== 0) return null;
  return results.flatMap((result) => read(result).trimEnd() || []).join("\n");
}

export function groupStatus(state: RunState, group: Task): GroupStatus {
  const members = hasMembers(group) ? needsOf(state, group) : [];
  const hasBegun = group.phase === "queued" && members.some(({ phase }) => phase !== "queued");
  return {
    id: group.plan.id,
    status: hasBegun || group.phase === "active" ? "running" : group.phase,
    tasks: group.plan.group?.size === null ? null : members.map(({ plan }) => plan.id),
  };
}

/**
 * The status fields that only some tasks have: groups and their tasks, services, tasks with `after`, and reused tasks.
 */
export function shapeStatus(task: Task): Partial<TaskStatus> {
  const { after, member, service, group } = task.plan;
  const { reusedFrom } = task.attempts.at(-1) ?? {};
  return {
    ...(after && { after }),
    ...member,
    ...(service && { ready: isUp(task) }),
    ...(reusedFrom !== undefined && { reusedFrom }),
    ...(group?.size === 0 && { note: NO_ITEMS }),
  };
}
