import type { FinalStatus, RunState } from "../state.js";
import { tendInboxes } from "./approvals.js";
import { tendAttempts } from "./attempts.js";
import { tendAccounts } from "./backpressure.js";
import { type Context, combine, type Decision } from "./decision.js";
import { lockOut } from "./degrade.js";
import { tendGroups } from "./groups.js";
import { dropDoomed, startTasks } from "./scheduling.js";
import { tendServices } from "./services.js";

// In order of precedence: a lockout or a cool-down is on record before the next task is placed.
const RULES = [
  lockOut,
  tendAccounts,
  tendInboxes,
  tendAttempts,
  dropDoomed,
  tendServices,
  tendGroups,
  startTasks,
];

/**
 * What the run should do next. It depends on the state alone, never on how the state came about, so a
 * runner may die between any two events and its successor picks up from there.
 */
export function advance(state: RunState, context: Context): Decision {
  const decisions: Decision[] = [];
  for (const rule of RULES) {
    const decision = rule(state, context);
    if (decision.events.length > 0) return decision;
    decisions.push(decision);
  }
  return combine(decisions);
}

/** The status that the run ends with, or null while there is more to do. */
export function finalStatus(state: RunState): FinalStatus | null {
  if (state.index.unfinished.size > 0 || (state.open && !state.cancelling)) return null;
  const tasks = [...state.tasks.values()];
  if (state.cancelling && (state.open || tasks.some(({ phase }) => phase === "cancelled")))
    return "cancelled";
  const phases = new Set(tasks.filter(({ plan }) => !plan.optional).map(({ phase }) => phase));
  const worst = (["failed", "needs_attention", "cancelled"] as const).find((phase) => phases.has(phase));
  // A required task may have been skipped because an optional task did not succeed.
  return worst ?? (phases.has("skipped") ? "failed" : "succeeded");
}
