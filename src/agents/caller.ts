import type { Environment } from "../core/team.js";
import type { AgentAttempt } from "./host.js";
import { AGENTS } from "./registry.js";

const CALLERS = Object.entries(AGENTS);

/** The agent whose shell tool this process was started from. */
export function callingAgent(env: Partial<Environment>): string | null {
  const present = CALLERS.filter(([, { markers }]) => markers[0] && env[markers[0]]).map(([agent]) => agent);
  // Nested agents leave several markers, and the innermost is the last to have set AI_AGENT.
  return present.find((agent) => env.AI_AGENT?.startsWith(agent)) ?? present[0] ?? null;
}

/**
 * Removes the variables that would make the agent think that it runs inside another agent. Variables that are set in
 * the agent's definition stay, since they were set on purpose.
 */
export function withoutMarkers(attempt: AgentAttempt): AgentAttempt {
  const all = new Set(["AI_AGENT", ...CALLERS.flatMap(([, { markers }]) => markers)]);
  const kept = Object.entries(attempt.env).filter(
    ([name]) => !all.has(name) || name in attempt.definition.env,
  );
  return { ...attempt, env: Object.fromEntries(kept) };
}
