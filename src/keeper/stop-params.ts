import { outcomeOf } from "../core/stage.js";
import type { Attempt } from "../core/state.js";
import { markerOf } from "../journal/setup.js";
import type { KeeperParams } from "./protocol.js";

type Stop = KeeperParams<"stop">;

/** What a keeper must be told to end an attempt's worker, whether or not it was the one to start it. */
export function stopParams(
  { socketFolder }: { socketFolder: string },
  attempt: Attempt,
  { keepChildren, urgent, recent = false }: Pick<Stop, "keepChildren" | "urgent"> & { recent?: boolean },
): Stop {
  const key = { taskId: attempt.taskId, attempt: attempt.attempt };
  const roots = { marker: markerOf(socketFolder, key), leader: attempt.process };
  return { ...key, ...roots, outcome: outcomeOf(attempt) ?? "cancelled", keepChildren, urgent, recent };
}
