import type { Team } from "../core/team.js";
import { orderByNeeds } from "./graph.js";
import { Problems } from "./problems.js";
import { quoted } from "./reader/reporter.js";
import { findId } from "./task-id.js";

/** The team with only the named tasks and all that they need. No names means every task. */
export function selectTasks(team: Team, only: string[]): Team {
  if (only.length === 0) return team;
  const problems = new Problems(null);
  const ids = new Set(team.tasks.map((task) => task.id));
  const wanted = new Set(
    only.map((typed) => {
      const id = findId(typed, (other) => ids.has(other));
      if (id !== undefined) return id;
      const message = `The team has no task ${quoted(typed)}.${problems.suggest(typed, ids)}`;
      return problems.add(null, message, "List its tasks with: paneward validate");
    }),
  );
  problems.throwIfAny();
  const starts = team.tasks.filter((task) => wanted.has(task.id));
  const kept = new Set(orderByNeeds(team.tasks, starts).order);
  const tasks = team.tasks.filter((task) => kept.has(task));
  const keptIds = new Set(tasks.map(({ id }) => id));
  const parts = new Map(
    team.tasks.flatMap(({ id, each, needs }) =>
      each?.size ? [[id, needs.filter((need) => keptIds.has(need))]] : [],
    ),
  );
  // `after` only orders the tasks that run anyway. It brings no task into the selection.
  const amongKept = (id: string): string[] => (keptIds.has(id) ? [id] : (parts.get(id) ?? []));
  return {
    ...team,
    tasks: tasks.map((task) => (task.after ? { ...task, after: task.after.flatMap(amongKept) } : task)),
  };
}
