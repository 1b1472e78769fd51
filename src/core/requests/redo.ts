import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { endedForItsNeeds, forerunnersOf, hasEnded, hasMembers, keyOf, needsOf } from "../select.js";
import type { RunState, Task } from "../state.js";
import { waitersOn } from "../task-index.js";

/** The given tasks and every task that depends on them, in an order where each task comes after its needs. */
export function withDependants(state: RunState, tasks: Iterable<Task>): Task[] {
  const dependantsOf = ({ plan }: Task): Task[] => waitersOn(state.index, plan.id);
  const needsLeft = new Map([...tasks].map((task) => [task, 0]));
  for (const task of needsLeft.keys()) {
    for (const dependant of dependantsOf(task)) needsLeft.set(dependant, (needsLeft.get(dependant) ?? 0) + 1);
  }
  const ordered = [...needsLeft.keys()].filter((task) => needsLeft.get(task) === 0);
  for (const task of ordered) {
    for (const dependant of dependantsOf(task)) {
      const left = (needsLeft.get(dependant) ?? 0) - 1;
      needsLeft.set(dependant, left);
      if (left === 0) ordered.push(dependant);
    }
  }
  return ordered;
}

/** One of the task's needs that has ended without success, and is not among the tasks that will run `again`. */
export function brokenNeed(state: RunState, task: Task, again: ReadonlySet<Task>): Task | undefined {
  return needsOf(state, task).find((need) => hasEnded(need) && need.error && !again.has(need));
}

/** A task that was cancelled, or that needs a person's attention, is not redone. */
function hasWorkToRedo({ phase, attempts, next, stop }: Task): boolean {
  if (phase === "queued") return attempts.length > 0 && next?.cause !== "asked" && stop === null;
  return phase === "active" ? stop === null : phase === "succeeded" || phase === "failed";
}

/**
 * The tasks that run again when the `redone` tasks do, each after its needs. `again` has all of them. `asked` leaves
 * out the skipped tasks, which come back by themselves. The out-of-date dependants of the tasks in `dependantsOf` are
 * redone too. A dependant that could only be skipped is left out: it keeps its result, and stays stale.
 */
export function tasksToRedo(
  state: RunState,
  redone: readonly Task[],
  dependantsOf: readonly Task[],
): { asked: Task[]; again: Set<Task> } {
  const named = new Set(redone);
  const wanted = new Set(withDependants(state, dependantsOf));
  const again = new Set<Task>();
  const asked: Task[] = [];
  for (const task of withDependants(state, [...redone, ...dependantsOf])) {
    const follows = [...needsOf(state, task), ...forerunnersOf(state, task)].some(
      (other) => again.has(other) && !other.plan.service,
    );
    const outdated = wanted.has(task) && (follows || task.stale) && hasWorkToRedo(task);
    const canRun = !brokenNeed(state, task, again);
    if (hasMembers(task)) {
      if (follows && canRun) again.add(task);
      continue;
    }
    if (named.has(task) || (outdated && canRun)) asked.push(task);
    if (asked.at(-1) === task || (follows && canRun && endedForItsNeeds(task))) again.add(task);
  }
  return { asked, again };
}

/** The event that makes a task run again. A live attempt is stopped first. */
export function redo(task: Task): Draft {
  return task.phase === "active"
    ? attemptEvent(keyOf(task), "task.stop_requested", { next: "retry" })
    : attemptEvent(keyOf(task), "task.retried", {});
}
