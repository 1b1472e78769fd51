import type { Problem } from "./errors.js";
import { formatDollars } from "./format.js";
import { commandFor } from "./quote.js";
import { parentOf } from "./select.js";
import type { RunState, Task } from "./state.js";
import type { Budget } from "./team.js";

/** The budget of a run or a task, and how much is used. A task's purse also covers the task's descendants. */
export interface Purse {
  limit: Budget | null;
  used: { cost: number; tokens: number };
}

/** A purse, and the task that it belongs to. Null stands for the run. */
export interface Payer {
  task: Task | null;
  purse: Purse;
}

export const MEASURES = ["cost", "tokens"] as const;
type Measure = (typeof MEASURES)[number];

export function newPurse(limit: Budget | null | undefined): Purse {
  return { limit: limit ?? null, used: { cost: 0, tokens: 0 } };
}

/** Every purse that pays for what the task uses: the task's own, each ancestor's, and the run's. */
export function payersOf(state: RunState, task: Task | undefined): Payer[] {
  if (!task) return [{ task: null, purse: state.purse }];
  return [{ task, purse: task.purse }, ...payersOf(state, parentOf(state, task))];
}

/** The measures (cost, tokens) that are limited by any budget that pays for the task. */
export function limitedMeasures(state: RunState, task: Task | undefined): Measure[] {
  const payers = payersOf(state, task);
  return MEASURES.filter((measure) => payers.some(({ purse }) => purse.limit?.[measure] !== undefined));
}

export function spentMeasures({ limit, used }: Purse): Measure[] {
  return MEASURES.filter((measure) => used[measure] >= (limit?.[measure] ?? Infinity));
}

export function formatAmount(measure: Measure, amount: number): string {
  return measure === "cost" ? formatDollars(amount) : `${amount} tokens`;
}

function budgetCommand(state: RunState, { task }: Payer, ...flags: string[]): string {
  return commandFor(state, "budget", ...(task ? [task.plan.id] : []), ...flags);
}

/** A higher limit to suggest: a round number that leaves about as much room as the budget gave at first. */
function largerLimit({ limit, used }: Purse, measure: Measure): string {
  const wanted = Math.max(used[measure] + (limit?.[measure] ?? 0), used[measure] * 1.5);
  return Number(wanted.toPrecision(2)).toLocaleString("en-US", {
    useGrouping: false,
    maximumFractionDigits: 9,
  });
}

function overBudget(state: RunState, task: Task, payer: Payer): Problem {
  const { limit, used } = payer.purse;
  const spent = spentMeasures(payer.purse);
  const [measure = "cost"] = spent;
  const whose =
    payer.task === task ? "Its budget" : payer.task ? `${payer.task.plan.id}'s budget` : "The run's budget";
  const amounts = [limit?.[measure] ?? 0, used[measure]].map((amount) => formatAmount(measure, amount));
  return {
    code: "over_budget",
    message: `${whose} of ${amounts[0]} is spent: ${amounts[1]} used.`,
    remedy: budgetCommand(
      state,
      payer,
      ...spent.flatMap((each) => [`--${each}`, largerLimit(payer.purse, each)]),
    ),
  };
}

/** Why the task's agent may call no model, if a budget is the reason. */
export function budgetObstacle(state: RunState, task: Task): Problem | null {
  if (task.plan.kind !== "agent" && !task.plan.promptsJob) return null;
  const payers = payersOf(state, task);
  const spent = payers.findLast(({ purse }) => spentMeasures(purse).length > 0);
  if (spent) return overBudget(state, task, spent);
  const payer = payers.find(({ purse }) => purse.limit?.cost !== undefined);
  const model = payer && task.attempts.flatMap(({ agent }) => agent?.usage?.unpriced ?? [])[0];
  if (!payer || model === undefined) return null;
  return {
    code: "unenforceable_budget",
    message: `The model "${model}" has no price, so a limit on cost cannot be kept.`,
    remedy: `Add it under prices and start a new run, or go on with no such limit: ${budgetCommand(state, payer, "--cost", "none")}`,
  };
}

/**
 * Whether a budget has stopped the task, or has stopped the attempt whose `error` is given.
 * For a job, the code `over_budget` comes from the job's provider and does not count.
 */
export function isBudgetStop(
  task: Task | undefined,
  error: Pick<Problem, "code"> | null | undefined = task?.error,
): boolean {
  return (
    error?.code === "unenforceable_budget" || (error?.code === "over_budget" && task?.plan.kind !== "job")
  );
}
