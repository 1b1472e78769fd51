import { formatDuration } from "../format.js";
import { describeTask } from "../report/facts.js";
import type { Task } from "../state.js";
import { tokensOf, type Usage } from "../usage.js";

export function nameOf({ plan, parent }: Task): string {
  return describeTask(plan.id, parent);
}

/** Rounds down to whole seconds, so that a running clock changes once a second. */
export function clock(ms: number): string {
  return ms < 1000 ? "0s" : formatDuration(Math.floor(ms / 1000) * 1000);
}

/** An estimate starts with "~", and a figure that leaves something out ends in "+". */
export function costOf(usage: Usage | null): string {
  if (!usage) return "";
  const { costUsd, estimated, unpriced, uncounted } = usage;
  if (costUsd !== null)
    return `${estimated ? "~" : ""}$${costUsd.toFixed(costUsd > 0 && costUsd < 0.001 ? 4 : costUsd < 0.01 ? 3 : 2)}${unpriced || uncounted ? "+" : ""}`;
  const tokens = tokensOf(usage);
  return `${tokens < 1000 ? tokens : `${Math.round(tokens / 1000)}k`}${uncounted ? "+" : ""} tok`;
}

/** Rounded up, so that a countdown shows no zero while there is time left. */
export function timeLeft(until: string, nowMs: number): string {
  return `${clock(Date.parse(until) - nowMs + 999)} left`;
}
