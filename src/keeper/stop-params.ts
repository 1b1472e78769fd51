import { outcomeOf } from "../core/stage.js";
import type { Attempt, RunState } from "../core/state.js";
import { markerOf } from "../journal/setup.js";
import type { KeeperParams } from "./protocol.js";

type Stop = KeeperParams<"stop">;

/** What a keeper must be told to end an attempt's worker, whether or not it was the one to start it. */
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
