import { conversationOf } from "./conversation.js";
import { refusal } from "./errors.js";
import type { AttemptKey } from "./events/index.js";
import { commandFor } from "./quote.js";
import { remainsOf, verdictOf } from "./stage.js";
import type { Attempt, Call, Question, RunState, Task } from "./state.js";
import { didYouMean } from "./suggest.js";

export function hasEnded(task: Task): boolean {
  return task.phase !== "queued" && task.phase !== "active";
}

/** The task with its latest attempt's number, which is 0 before the first. */
export function keyOf(task: Task): AttemptKey {
  return { taskId: task.plan.id, attempt: task.attempts.length };
}

export function attemptAt(state: RunState, key: AttemptKey): Attempt | undefined {
  return state.tasks.get(key.taskId)?.attempts[key.attempt - 1];
}

/** Whether the task's latest attempt was lost to its surface, and not to a crash. */
export function lostItsPane(task: Task): boolean {
  return ["pane-closed", "mux-dead", "unknown"].includes(verdictOf(task.attempts.at(-1))?.lostTo ?? "");
}

export function requireTask(state: RunState, taskId: string): Task {
  const task = state.tasks.get(taskId) ?? state.tasks.get(String(taskId).normalize("NFC"));
  if (task) return task;
  throw refusal(
    "unknown_task",
    `Run ${state.runId} has no task "${taskId}".${didYouMean(String(taskId), state.tasks.keys())}`,
    commandFor(state, "status"),
  );
}

export function needsOf(state: Pick<RunState, "tasks">, task: Task): Task[] {
  return task.plan.needs.flatMap((id) => state.tasks.get(id) ?? []);
}

/** The tasks that this one comes `after`. */
export function forerunnersOf(state: RunState, task: Task): Task[] {
  return task.plan.after?.flatMap((id) => state.tasks.get(id) ?? []) ?? [];
}

/** Whether the task is a group that has tasks. Those tasks are the group's needs, and are listed in its place. */
export function hasMembers({ plan }: Task): boolean {
  return Boolean(plan.group?.size);
}

/** The tasks that a name stands for: a group's tasks, or else the task itself. */
export function membersOrSelf(state: RunState, task: Task): Task[] {
  return hasMembers(task) ? needsOf(state, task) : [task];
}

/**
 * Finds a task for an action that cannot be done to a group, and refuses a group.
 * `command` is the action's command line without the task's id, for the remedy.
 */
export function requireOneTask(state: RunState, taskId: string, ...command: string[]): Task {
  const task = requireTask(state, taskId);
  if (!task.plan.group) return task;
  const [verb = "", ...rest] = command;
  const [first] = hasMembers(task) ? task.plan.needs : [];
  throw refusal(
    "is_a_group",
    `${taskId} is a group${first ? `. Name one of its tasks, such as ${first}` : ", and has no tasks"}.`,
    first ? commandFor(state, verb, first, ...rest) : commandFor(state, "status"),
  );
}

/** The tasks that lists and counts show. */
export function listedTasks(state: RunState): Task[] {
  return [...state.tasks.values()].filter((task) => !hasMembers(task));
}

/**
 * Whether the task ended through no fault of its own: it was skipped, its run was cancelled, or its service died.
 * Such a task is queued again when a task that it needs is retried.
 */
export function endedForItsNeeds({ phase, error }: Task): boolean {
  return phase === "skipped" || error?.code === "run_cancelled" || error?.code === "service_lost";
}

export function parentOf(state: RunState, task: Task): Task | undefined {
  return task.parent === null ? undefined : state.tasks.get(task.parent);
}

export function childrenOf(state: RunState, task: Task): Task[] {
  return task.children.flatMap((id) => state.tasks.get(id) ?? []);
}

export function liveChildren(state: RunState, task: Task): Task[] {
  return childrenOf(state, task).filter((child) => !hasEnded(child));
}

/** The live children that the task's attempt is blocked on. */
export function awaitedChildren(state: RunState, task: Task): Task[] {
  const attempt = task.attempts.at(-1);
  if (task.phase !== "active" || !attempt || task.children.length === 0) return [];
  const live = liveChildren(state, task);
  // An agent's task stays active after the agent has exited, until all its children have ended.
  return !remainsOf(attempt) ? live.filter((child) => attempt.awaiting.includes(child.plan.id)) : live;
}

/** The calls and questions that the task's latest attempt is waiting on. */
export function pendingAsks(task: Task): (Call | Question)[] {
  return [...task.calls, ...task.questions].filter(
    (ask) => ask.status === "pending" && ask.awaited && ask.attempt === task.attempts.length,
  );
}

/** The task's agents in the order they are tried. A follow-up starts with the one that has the conversation. */
export function tiersOf(state: RunState, task: Task): string[] {
  const { follows, tiers } = task.plan;
  const holder = follows === null ? undefined : conversationOf(state, task).last?.agent?.name;
  return holder === undefined ? tiers : [holder, ...tiers.filter((name) => name !== holder)];
}

export function accountOf(state: RunState, task: Task): string | null {
  return task.plan.kind === "agent" ? (tiersOf(state, task)[task.tier] ?? null) : null;
}

/** A task, or a group and its tasks, with all their descendants. */
export function familyOf(state: RunState, task: Task): Task[] {
  const family = new Set([task, ...membersOrSelf(state, task)]);
  for (const member of family) for (const child of childrenOf(state, member)) family.add(child);
  return [...family];
}
