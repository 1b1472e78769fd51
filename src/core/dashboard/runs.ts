import type { Task } from "../state.js";
import type { Survey } from "./survey.js";

/**
 * How many of a run's tasks are shown when several runs share the screen.
 * Tasks that need a person come on top of these.
 */
const MOST_OTHER_TASKS = { live: 8, ended: 3 };

export interface Standing {
  status: string;
  startedAt: string | null;
  needsPerson: boolean;
}

function rankOf({ status, needsPerson }: Standing): number {
  const isLive = status === "running" || status === "interrupted";
  if (needsPerson) return isLive ? 0 : 1;
  if (status === "interrupted") return 1;
  return isLive ? 2 : 3;
}

/** Runs that need a person come first, then the live ones, and within each kind the latest. */
export function compareRuns(a: Standing, b: Standing): number {
  return rankOf(a) - rankOf(b) || (b.startedAt ?? "").localeCompare(a.startedAt ?? "");
}

/** The tasks to show for a run that shares the screen with other runs. The chosen task is always included. */
export function foremostTasks(
  { byUrgency, blocked }: Survey,
  isLive: boolean,
  chosen: Task | undefined,
): Task[] {
  const first = byUrgency.slice(0, blocked.length + MOST_OTHER_TASKS[isLive ? "live" : "ended"]);
  return chosen && !first.includes(chosen) ? [...first, chosen] : first;
}
