import { commandFor } from "../quote.js";
import type { Task } from "../state.js";
import type { RunStatus, TaskStatus } from "./types.js";

const MOST_NAMED = 8;

/** Only a running or succeeded task is shown as stale. Other tasks have no result that could be trusted by mistake. */
export function showsStale({ stale, phase }: Task): boolean {
  return stale && (phase === "succeeded" || phase === "active");
}

/** Which tasks are stale, and the command that brings them all up to date. Null if none is. */
export function staleNotice(run: RunStatus): { message: string; remedy: string } | null {
  const stale = run.tasks.filter((task) => task.stale);
  if (stale.length === 0) return null;
  const byId = new Map(run.tasks.map((task) => [task.id, task]));
  // A group among a task's needs stands for those of its tasks that are stale or in trouble.
  const troubled = new Map<string, TaskStatus[]>();
  for (const task of run.tasks) {
    if (task.group === undefined || !(task.stale || task.error)) continue;
    const members = troubled.get(task.group) ?? [];
    troubled.set(task.group, members);
    members.push(task);
  }
  const needsOf = ({ needs }: TaskStatus): TaskStatus[] =>
    needs.flatMap((id) => byId.get(id) ?? troubled.get(id) ?? []);
  const toRedo = new Set(stale);
  for (const task of toRedo) for (const need of needsOf(task)) if (need.error) toRedo.add(need);
  // `--dependants` finds the other tasks. A task that was cancelled or needs attention has to be named.
  const first = [...toRedo].filter(
    (task) =>
      ["cancelled", "needs_attention"].includes(task.status) ||
      !needsOf(task).some((need) => toRedo.has(need)),
  );
  const force = stale.some(({ status }) => status !== "succeeded") ? ["--force"] : [];
  const more = stale.length > MOST_NAMED ? ` and ${stale.length - MOST_NAMED} more` : "";
  const names = stale.slice(0, MOST_NAMED).map(({ id }) => id);
  return {
    message: `${names.join(", ")}${more} started from work that has since been redone.`,
    remedy: commandFor(run, "retry", ...first.map(({ id }) => id), ...force, "--dependants"),
  };
}
