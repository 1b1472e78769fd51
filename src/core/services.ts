import { refusal } from "./errors.js";
import type { EventData } from "./events/index.js";
import type { TaskPlan } from "./events/task.js";
import type { Failure } from "./events/worker.js";
import { forerunnersOf, hasEnded, needsOf } from "./select.js";
import type { RunState, Task } from "./state.js";

/** Whether the service has been found ready, and nothing since suggests that it is ending. */
export function isUp({ serving, stop, attempts }: Task): boolean {
  const attempt = attempts.at(-1);
  const isRunning = attempt?.stage.is === "running" && !attempt.stage.orphaned;
  return serving && stop === null && isRunning && (attempt.hangUp?.continues ?? true);
}

export function servicesOf({ index }: RunState, task: Task): Task[] {
  return index.blockers.get(task)?.services ?? [];
}

export function isNeeded({ index }: RunState, service: Task): boolean {
  return (index.clients.get(service)?.size ?? 0) > 0;
}

/** A service that ends by itself has failed, whatever its exit code. */
export function serviceDeath(
  { serving }: Task,
  { exitCode, signal }: EventData<"worker.completed">,
): Failure {
  const how = signal ? `was killed by ${signal}` : `exited with code ${exitCode}`;
  const advice = exitCode === 0 && !signal ? " A service must stay in the foreground." : "";
  const message = `The service ${how} ${serving ? "while it was needed" : "before it was ready"}.${advice}`;
  return { code: "service_died", message, remedy: "" };
}

/**
 * Refuses a new task that needs a service and also waits, directly or not, for that service to end.
 * The task would keep the service running, and so could never start.
 */
export function requireNoDeadlock(state: RunState, { id, needs, after = [] }: TaskPlan): void {
  const tasksAt = (ids: string[]): Task[] => ids.flatMap((other) => state.tasks.get(other) ?? []);
  const kept = new Set(tasksAt(needs).filter(({ plan }) => plan.service));
  if (kept.size === 0) return;
  for (const service of kept) for (const inner of servicesOf(state, service)) kept.add(inner);
  const awaited = new Set([...tasksAt(needs), ...tasksAt(after)]);
  const ends = new Set(tasksAt(after));
  for (const task of awaited) {
    if (hasEnded(task) && !task.plan.service) continue;
    for (const other of [...needsOf(state, task), ...forerunnersOf(state, task)]) awaited.add(other);
    for (const other of forerunnersOf(state, task)) ends.add(other);
  }
  const stuck = [...kept].find((service) => ends.has(service))?.plan.id;
  if (stuck === undefined) return;
  const message = `${id} needs the service ${stuck}, and would also wait for that service to end.`;
  throw refusal("bad_need", message, "Drop one of those needs.");
}
