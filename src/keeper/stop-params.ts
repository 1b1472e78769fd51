import { outcomeOf } from "../core/stage.js";
import type { Attempt, RunState } from "../core/state.js";
import { markerOf } from "../journal/setup.js";
import type { KeeperParams } from "./protocol.js";

type Stop = KeeperParams<"stop">;

/** The parameters that tell a keeper to end an attempt's worker, even if another keeper started that worker. */
export function stopParams(
  { socketFolder, state }: { socketFolder: string; state: RunState },
  attempt: Attempt,
  { keepChildren, urgent, recent = false }: Pick<Stop, "keepChildren" | "urgent"> & { recent?: boolean },
): Stop {
  const key = { taskId: attempt.taskId, attempt: attempt.attempt };
  const roots = { marker: markerOf(socketFolder, key), leader: attempt.process };
  const outcome = outcomeOf(attempt) ?? "cancelled";
  const graceMs = state.tasks.get(attempt.taskId)?.plan.graceMs ?? undefined;
  return { ...key, ...roots, outcome, keepChildren, urgent, recent, graceMs };
}
