// A budget is a promise, so work for which it could not be enforced is refused before any model is called.

import { usageError } from "../core/errors.js";
import type { AgentDefinition, Environment, TaskSpec, Team } from "../core/team.js";
import type { AgentChoice } from "./adapter.js";
import { bundledPriceList } from "./prices/bundled-list.js";
import { Pricing } from "./prices/pricing.js";
import { AGENTS } from "./registry.js";

const CODE = "unenforceable_budget";

/**
 * Refuses a task whose agent or job reports no usage, if a budget applies to it. `isUnderBudget` means that a parent or
 * the run has a budget.
 */
export function requireCountable(
  { id, work, budget }: TaskSpec,
  agents: Team["agents"],
  isUnderBudget: boolean,
): void {
  if (!budget && !isUnderBudget) return;
  const isUncounted = (name: string): boolean => {
    const adapter = agents[name]?.adapter;
    return adapter === "command" || (adapter !== undefined && AGENTS[adapter].countsLate === true);
  };
  const other = work.kind === "agent" && work.tiers.find(isUncounted);
  const doer =
    work.kind === "job" && work.prompt !== null ? `a job on ${work.provider}` : other && `the agent ${other}`;
  if (!doer) return;
  throw usageError(
    CODE,
    `A budget cannot be enforced for task ${id}, because ${doer} reports no usage${other && agents[other]?.adapter !== "command" ? " while it works" : ""}.`,
    "Use a built-in agent. Or give the task budget: false in the team file, and a timeout in its place.",
  );
}

/** Refuses an agent that has a limit on cost, if its settings name a model with no price. */
export async function requirePrice(
  taskId: string,
  name: string,
  choice: AgentChoice,
  pricing: Pricing,
): Promise<void> {
  const { adapter } = choice.definition;
  const call =
    adapter === "command" ? null : (await AGENTS[adapter].loadAdapter()).createAdapter().expectedCall(choice);
  if (!call || pricing.hasPrice(call)) return;
  const model = JSON.stringify(call.model);
  throw usageError(
    CODE,
    `A cost budget cannot be enforced for task ${taskId}, because ${name}'s model ${model} has no known price.`,
    `Add to the team file, in dollars for a million tokens: prices: {${model}: {input: N, output: N}}. Or limit tokens instead.`,
  );
}

/** Refuses a team that has a budget which could not be enforced. */
export async function requireEnforceable(team: Team, callerEnv: Environment): Promise<void> {
  const pricing = new Pricing(team.prices, bundledPriceList(callerEnv));
  const checked = new Set<string>();
  for (const spec of team.tasks) {
    const { id, work, budget, cwd } = spec;
    if (budget === false) continue;
    requireCountable(spec, team.agents, team.budget !== undefined);
    if (work.kind !== "agent" || (budget?.cost ?? team.budget?.cost) === undefined) continue;
    for (const name of work.tiers) {
      const key = JSON.stringify([name, work.model, work.args, cwd, spec.env]);
      if (checked.has(key)) continue;
      checked.add(key);
      const definition = team.agents[name] as AgentDefinition;
      const env = { ...callerEnv, ...spec.env, ...definition.env };
      const chosen = { ...work, model: work.model ?? definition.model ?? null };
      await requirePrice(id, name, { definition, work: chosen, cwd, env }, pricing);
    }
  }
}
