import { refusal } from "../errors.js";
import { commandFor } from "../quote.js";
import { hasEnded, hasMembers, needsOf, requireTask } from "../select.js";
import { servicesOf } from "../services.js";
import type { RunState, Task } from "../state.js";
import { requireBudget } from "./budget.js";
import { requireNotEnding } from "./control.js";
import {
  type Answer,
  type OperatorHandlers,
  type OperatorScope,
  ok,
  requireAuthority,
  requireNotStopping,
} from "./handler.js";
import { brokenNeed, redo, tasksToRedo } from "./redo.js";
import type { Params } from "./schema.js";

function takesForce(task: Task): boolean {
  return !hasEnded(task) || (task.phase === "succeeded" && !task.stale);
}

export function requireNeedsMet(state: RunState, task: Task, again: ReadonlySet<Task> = new Set()): void {
  const broken = brokenNeed(state, task, again);
  if (!broken) return;
  const remedy = broken.phase === "skipped" ? broken.error?.remedy : undefined;
  const message = `Task ${task.plan.id} needs ${broken.plan.id}, which has not succeeded (${broken.phase}).`;
  throw refusal("dependency_failed", message, remedy ?? commandFor(state, "retry", broken.plan.id));
}

/**
 * The tasks to retry for a name. A group stands for those of its tasks that can run again.
 * If there are none, the group itself is returned, so that the retry is refused.
 */
function meantBy(state: RunState, task: Task, force: boolean): Task[] {
  if (!hasMembers(task)) return [task];
  const due = needsOf(state, task).filter((member) => force || !takesForce(member));
  const free = due.filter(
    (member) => !needsOf(state, member).some((need) => need.error && !need.plan.service),
  );
  return [free, due].find((members) => members.length > 0) ?? [task];
}

/** The given tasks, and any services that they need and that have ended with an error. */
function withServices(state: RunState, tasks: Task[]): Task[] {
  const all = new Set(tasks);
  for (const task of all)
    for (const service of servicesOf(state, task)) if (service.error && service.plan.rerun) all.add(service);
  return [...all];
}

function retryTasks(scope: OperatorScope, params: Params<"retry-tasks">): Answer<"retry-tasks"> {
  const { state } = scope;
  const { tasks: ids, force, dependants } = params;
  const given = ids.map((id) => requireTask(state, id));
  const named = [...new Set(given.flatMap((task) => meantBy(state, task, force)))];
  for (const task of named) requireAuthority(scope, task);
  requireNotEnding(state);
  requireNotStopping(scope.worker);
  const unforced = (task: Task): Error => {
    const remedy = commandFor(state, "retry", ...ids, "--force", ...(dependants ? ["--dependants"] : []));
    return hasEnded(task)
      ? refusal("task_succeeded", `Task ${task.plan.id} has succeeded.`, remedy)
      : refusal("task_live", `Task ${task.plan.id} has not ended.`, remedy);
  };

  const redone = withServices(
    state,
    named.filter((task) => force || !takesForce(task)),
  );
  const { asked, again } = tasksToRedo(state, redone, dependants ? given : []);
  // A task that would take `--force` may still be named without it, to redo only its stale dependants.
  const needless = (task: Task): boolean => !dependants || tasksToRedo(state, [], [task]).asked.length === 0;
  const refused = force
    ? undefined
    : (named.find((task) => !again.has(task) && needless(task)) ??
      asked.find(({ phase }) => phase === "active"));
  if (refused) throw unforced(refused);
  for (const task of redone) requireNeedsMet(state, task, again);
  for (const task of redone) requireBudget(state, task);
  for (const task of asked) requireAuthority(scope, task);
  return { events: asked.map(redo), reply: { tasks: asked.map(({ plan }) => plan.id) } };
}

export const retryHandlers: OperatorHandlers<"retry" | "retry-tasks"> = {
  retry: (scope, { task, force }) =>
    ok(...retryTasks(scope, { tasks: [task], force, dependants: false }).events),
  "retry-tasks": retryTasks,
};
