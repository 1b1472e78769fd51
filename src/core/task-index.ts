import { hasEnded } from "./select.js";
import type { RunState, Task, TaskIndex } from "./state.js";

function toggle(set: Set<Task>, task: Task, member: boolean): void {
  if (member) set.add(task);
  else set.delete(task);
}

/** Puts a task in the sets that it belongs to. Call it after any change that could move it. */
export function place(index: TaskIndex, task: Task): void {
  const { unmet, broken } = index.blockers.get(task) ?? { unmet: 0, broken: 0 };
  const queued = task.phase === "queued";
  const doomed = queued && (broken > 0 || task.stop === "cancel");
  const ready = queued && !doomed && unmet === 0;
  const urgent = task.attempts.length > 0 || task.parent !== null;
  toggle(index.active, task, task.phase === "active");
  toggle(index.again, task, ready && urgent);
  toggle(index.fresh, task, ready && !urgent);
  toggle(index.doomed, task, doomed);
  toggle(index.unfinished, task, !hasEnded(task));
  const pending = (ask: { status: string }): boolean => ask.status === "pending";
  toggle(index.asking, task, task.calls.some(pending) || task.questions.some(pending));
}

function count(index: TaskIndex, dependant: Task, need: Task | undefined, sign: 1 | -1): void {
  const blockers = index.blockers.get(dependant);
  if (!blockers || need?.phase === "succeeded") return;
  blockers.unmet += sign;
  if (!need || hasEnded(need)) blockers.broken += sign;
}

export function indexTask(index: TaskIndex, tasks: Map<string, Task>, task: Task): void {
  index.ordinals.set(task, index.ordinals.size);
  index.blockers.set(task, { unmet: 0, broken: 0 });
  for (const id of task.plan.needs) {
    const dependants = index.dependants.get(id) ?? [];
    index.dependants.set(id, dependants);
    dependants.push(task);
    count(index, task, tasks.get(id), 1);
  }
  place(index, task);
}

export function buildIndex(tasks: Map<string, Task>): TaskIndex {
  const index: TaskIndex = {
    dependants: new Map(),
    blockers: new Map(),
    ordinals: new Map(),
    active: new Set(),
    again: new Set(),
    fresh: new Set(),
    doomed: new Set(),
    asking: new Set(),
    unfinished: new Set(),
  };
  for (const task of tasks.values()) indexTask(index, tasks, task);
  return index;
}

export function setPhase({ index }: RunState, task: Task, phase: Task["phase"]): void {
  const dependants = index.dependants.get(task.plan.id) ?? [];
  for (const dependant of dependants) count(index, dependant, task, -1);
  task.phase = phase;
  place(index, task);
  for (const dependant of dependants) {
    count(index, dependant, task, 1);
    place(index, dependant);
  }
}
