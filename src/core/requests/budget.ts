import { budgetObstacle, isBudgetStop, limitedMeasures, MEASURES, spentMeasures } from "../budget.js";
import { stopForBudget } from "../decide/budget.js";
import { refusal } from "../errors.js";
import { runEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { familyOf, membersOrSelf, requireTask } from "../select.js";
import type { RunState, Task } from "../state.js";
import type { Budget } from "../team.js";
import { requireNotEnding } from "./control.js";
import type { OperatorHandlers, WorkerHandlers } from "./handler.js";
import { brokenNeed, redo } from "./redo.js";
import type { Params } from "./schema.js";

/** Refuses to start an agent that a budget would stop at once. */
export function requireBudget(state: RunState, task: Task): void {
  const obstacle = budgetObstacle(state, task);
  if (obstacle)
    throw refusal(obstacle.code, `Task ${task.plan.id} cannot go on. ${obstacle.message}`, obstacle.remedy);
}

export const spendHandlers: WorkerHandlers<"spend"> = {
  spend: ({ state, task, attempt }, { next }) => {
    const stop = stopForBudget(state, task, attempt, next);
    return { events: stop ? [stop] : [], reply: { allowed: stop === null } };
  },
};

/** Changes the budget of a task, or of the run. Also gives the tasks that a budget had stopped and that can go on. */
function change(
  state: RunState,
  task: Task | undefined,
  changes: Omit<Params<"budget">, "task">,
): { changed: Draft; stopped: Task[] } {
  const { limit, used } = (task ?? state).purse;
  // Only work that began under a budget was validated for one, and has the hooks that enforce a budget.
  if (limit === null && limitedMeasures(state, task).length === 0) {
    const message = `${task ? `Task ${task.plan.id}` : `Run ${state.runId}`} has no budget to change.`;
    throw refusal(
      "no_budget",
      message,
      "Name a task that has one, or add budget to the team file for the next run.",
    );
  }
  const budget: Budget = {};
  for (const measure of MEASURES) {
    const amount = changes[measure] === undefined ? limit?.[measure] : changes[measure];
    if (typeof amount === "number") budget[measure] = amount;
  }
  const hasRoom = spentMeasures({ limit: budget, used }).length === 0;
  const payees = task ? familyOf(state, task) : [...state.tasks.values()];
  return {
    changed: runEvent("budget.changed", { task: task?.plan.id ?? null, budget }),
    stopped: payees.filter((payee) => hasRoom && isBudgetStop(payee) && !brokenNeed(state, payee, new Set())),
  };
}

export const budgetHandlers: OperatorHandlers<"budget"> = {
  budget: ({ state }, { task: id, ...changes }) => {
    const owners = typeof id === "string" ? membersOrSelf(state, requireTask(state, id)) : [undefined];
    requireNotEnding(state);
    const outcomes = owners.map((owner) => change(state, owner, changes));
    const stopped = outcomes.flatMap((outcome) => outcome.stopped);
    return {
      events: [...outcomes.map(({ changed }) => changed), ...stopped.map(redo)],
      reply: { tasks: stopped.map(({ plan }) => plan.id) },
    };
  },
};
