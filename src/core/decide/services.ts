import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { hasEnded, keyOf } from "../select.js";
import { isNeeded, servicesOf } from "../services.js";
import { outcomeOf } from "../stage.js";
import type { RunState, Task } from "../state.js";
import { type Context, type Decision, nothing, record } from "./decision.js";

function lossOf(state: RunState, task: Task): Draft[] {
  const dead = servicesOf(state, task).find((service) => hasEnded(service) && service.phase !== "succeeded");
  // Work that is done and has no check to pass has no more use for the service.
  const isDone = outcomeOf(task.attempts.at(-1)) === "succeeded" && !task.plan.check;
  if (!dead || isDone || task.stop !== null) return [];
  return [attemptEvent(keyOf(task), "task.lost_service", { service: dead.plan.id })];
}

/** Fails the tasks whose service has died. Also restarts a stopped service when a retried or added task needs it. */
export function tendServices(state: RunState, { windingDown }: Context): Decision {
  const { clients, active } = state.index;
  if (clients.size === 0 || state.cancelling) return nothing;
  const recalled = [...clients.keys()].filter(
    (service) => !windingDown && service.phase === "succeeded" && isNeeded(state, service),
  );
  return record(
    ...[...active].flatMap((task) => lossOf(state, task)),
    ...recalled.map((service) => attemptEvent(keyOf(service), "service.recalled", {})),
  );
}
