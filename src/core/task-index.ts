import { hasEnded, hasMembers, needsOf } from "./select.js";
import type { RunState, Task, TaskIndex } from "./state.js";

type Standing = "met" | "unmet" | "broken";

function toggle(set: Set<Task>, task: Task, member: boolean): void {
  if (member) set.add(task);
  else set.delete(task);
}

function clientsOf({ clients }: TaskIndex, service: Task): Set<Task> {
  const known = clients.get(service) ?? new Set();
  clients.set(service, known);
  return known;
}

/** Puts a task in the index's sets that it belongs to. Call this after any change that could move the task. */
export function place(index: TaskIndex, task: Task): void {
  const { unmet, broken, services } = index.blockers.get(task) ?? { unmet: 0, broken: 0, services: [] };
  const { group, service = false } = task.plan;
  const queued = task.phase === "queued";
  const doomed = queued && (broken > 0 || task.stop === "cancel") && !hasMembers(task);
  const ready = queued && !doomed && unmet === 0;
  const urgent = task.attempts.length > 0 || task.parent !== null || service;
  toggle(index.active, task, task.phase === "active");
  toggle(index.groups, task, ready && group !== undefined);
  toggle(index.again, task, ready && !group && urgent);
  toggle(index.fresh, task, ready && !group && !urgent);
  toggle(index.doomed, task, doomed);
  toggle(index.unfinished, task, !hasEnded(task));
  for (const needed of services) toggle(clientsOf(index, needed), task, !hasEnded(task));
  const pending = (ask: { status: string }): boolean => ask.status === "pending";
  toggle(index.asking, task, task.calls.some(pending) || task.questions.some(pending));
}

const standingOfEnd = (other: Task | undefined): Standing => (!other || hasEnded(other) ? "met" : "unmet");

/** Whether one of a task's needs lets it start, may yet do so, or never will. */
export function standingOf(dependant: Task, need: Task | undefined): Standing {
  if (!need) return "broken";
  if (hasMembers(dependant)) return standingOfEnd(need);
  const { id, group, service } = need.plan;
  if (typeof group?.size === "number" && dependant.plan.group?.pairs.includes(id)) return "met";
  // A service that has succeeded is stopped. It has to be started again for a task that needs it.
  if (need.phase === "succeeded") return service ? "unmet" : "met";
  return hasEnded(need) ? "broken" : need.serving ? "met" : "unmet";
}

/** The tasks that keep this one from starting. */
export function awaitedIds({ tasks }: RunState, task: Task): string[] {
  const { needs, after = [] } = task.plan;
  return [
    ...needs.filter((id) => standingOf(task, tasks.get(id)) !== "met"),
    ...after.filter((id) => standingOfEnd(tasks.get(id)) !== "met"),
  ];
}

function count(index: TaskIndex, waiter: Task, standing: Standing, sign: 1 | -1): void {
  const blockers = index.blockers.get(waiter);
  if (!blockers || standing === "met") return;
  blockers.unmet += sign;
  if (standing === "broken") blockers.broken += sign;
}

/** The tasks that need this one, or come after it. */
export function waitersOn({ dependants, followers }: TaskIndex, id: string): Task[] {
  return [...(dependants.get(id) ?? []), ...(followers.get(id) ?? [])];
}

function enlist(lists: Map<string, Task[]>, id: string, task: Task): void {
  const list = lists.get(id) ?? [];
  lists.set(id, list);
  list.push(task);
}

export function indexTask(index: TaskIndex, tasks: Map<string, Task>, task: Task): void {
  const { needs, after = [], service } = task.plan;
  if (!index.ordinals.has(task)) index.ordinals.set(task, index.ordinals.size);
  if (service) clientsOf(index, task);
  const services = needsOf({ tasks }, task).filter(({ plan }) => plan.service);
  index.blockers.set(task, { unmet: 0, broken: 0, services });
  for (const id of needs) {
    enlist(index.dependants, id, task);
    count(index, task, standingOf(task, tasks.get(id)), 1);
  }
  for (const id of after) {
    enlist(index.followers, id, task);
    count(index, task, standingOfEnd(tasks.get(id)), 1);
  }
  place(index, task);
}

export function buildIndex(tasks: Map<string, Task>): TaskIndex {
  const index: TaskIndex = {
    dependants: new Map(),
    followers: new Map(),
    blockers: new Map(),
    clients: new Map(),
    ordinals: new Map(),
    active: new Set(),
    groups: new Set(),
    again: new Set(),
    fresh: new Set(),
    doomed: new Set(),
    asking: new Set(),
    unfinished: new Set(),
  };
  for (const task of tasks.values()) indexTask(index, tasks, task);
  return index;
}

/** Changes a task, and updates the index for the task and for every task that waits for it. */
export function restate({ index }: RunState, task: Task, change: Partial<Task>): void {
  const dependants = index.dependants.get(task.plan.id) ?? [];
  const followers = index.followers.get(task.plan.id) ?? [];
  const recount = (sign: 1 | -1): void => {
    for (const dependant of dependants) count(index, dependant, standingOf(dependant, task), sign);
    for (const follower of followers) count(index, follower, standingOfEnd(task), sign);
  };
  recount(-1);
  Object.assign(task, change);
  recount(1);
  place(index, task);
  for (const dependant of dependants) place(index, dependant);
  for (const follower of followers) place(index, follower);
}

export function setPhase(state: RunState, task: Task, phase: Task["phase"]): void {
  restate(state, task, { phase, serving: false });
}

/** Gives a task a new plan whose `needs` or `after` differ from the old plan's, and updates the index. */
export function relink(state: RunState, task: Task, plan: Task["plan"]): void {
  const { index } = state;
  const delist = (lists: Map<string, Task[]>, id: string): unknown =>
    lists.set(id, lists.get(id)?.filter((other) => other !== task) ?? []);
  for (const id of task.plan.needs) delist(index.dependants, id);
  for (const id of task.plan.after ?? []) delist(index.followers, id);
  restate(state, task, { plan });
  for (const service of index.blockers.get(task)?.services ?? []) clientsOf(index, service).delete(task);
  indexTask(index, state.tasks, task);
}
