import { type Purse, spentMeasures } from "../budget.js";
import type { RunState, Task } from "../state.js";
import { totalUsage, type Usage } from "../usage.js";
import type { BudgetStatus } from "./types.js";

function uncountedIn({ policy }: RunState, { plan, attempts }: Task): string[] {
  return attempts.flatMap(({ agent, process, job }) => {
    if (plan.promptsJob && job?.request) return job.request.provider;
    return agent && !agent.usage && process && policy.uncountedAgents.includes(agent.name) ? agent.name : [];
  });
}

/** What the tasks have used in all their attempts. `uncounted` names the agents and providers that report no usage. */
export function usageOf(state: RunState, tasks: Task[]): Usage | null {
  const total = totalUsage(tasks.flatMap(({ attempts }) => attempts.map(({ agent }) => agent?.usage)));
  const uncounted = total ? [...new Set(tasks.flatMap((task) => uncountedIn(state, task)))] : [];
  return total && uncounted.length > 0 ? { ...total, uncounted } : total;
}

export function budgetStatus(purse: Purse): BudgetStatus | null {
  const { limit, used } = purse;
  if (limit?.cost === undefined && limit?.tokens === undefined) return null;
  return {
    cost: limit.cost ?? null,
    tokens: limit.tokens ?? null,
    used,
    spent: spentMeasures(purse).length > 0,
  };
}
