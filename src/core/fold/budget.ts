import { budgetObstacle, payersOf } from "../budget.js";
import type { EventData } from "../events/index.js";
import { tokensOf, type Usage } from "../usage.js";
import type { AttemptScope, RunScope } from "./folder.js";

/** Sums of fractions drift, and a budget that is spent to the cent must read as spent. */
const roundCost = (dollars: number): number => Math.round(dollars * 1e12) / 1e12;

/** Replaces an attempt's usage, and charges the difference to every purse that pays for the task. */
export function setUsage({ state, task, attempt: { agent } }: AttemptScope, usage: Usage): void {
  if (!agent) return;
  const cost = roundCost(usage.costUsd ?? 0) - roundCost(agent.usage?.costUsd ?? 0);
  const tokens = tokensOf(usage) - tokensOf(agent.usage);
  for (const { purse } of payersOf(state, task))
    purse.used = { cost: roundCost(purse.used.cost + cost), tokens: purse.used.tokens + tokens };
  agent.usage = usage;
}

/** The runner and the agent's hooks both report the agent's usage so far. Either report may be out of date. */
export function countUsage(scope: AttemptScope, { usage, calls }: EventData<"agent.usage">): void {
  const { agent } = scope.attempt;
  if (!agent || tokensOf(usage) < tokensOf(agent.usage)) return;
  const newCalls = Math.max(0, (calls ?? 0) - agent.calls);
  agent.lateCalls = budgetObstacle(scope.state, scope.task) ? agent.lateCalls + newCalls : 0;
  agent.calls += newCalls;
  setUsage(scope, usage);
}

export function changeBudget({ state }: RunScope, { task, budget }: EventData<"budget.changed">): void {
  const owner = typeof task === "string" ? state.tasks.get(task) : state;
  if (owner) owner.purse.limit = budget;
}
