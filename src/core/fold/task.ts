import { newAgentRun } from "../agent-run.js";
import { isBudgetStop } from "../budget.js";
import type { Problem } from "../errors.js";
import type { EventData } from "../events/index.js";
import type { taskEvents } from "../events/task.js";
import { newTask, unspent } from "../initial-state.js";
import { isUntouched, resultOf } from "../reopening.js";
import {
  childrenOf,
  endedForItsNeeds,
  familyOf,
  hasEnded,
  hasMembers,
  lostItsPane,
  needsOf,
} from "../select.js";
import { remainsOf } from "../stage.js";
import type { EndPhase, RequeueCause, RunState, Task } from "../state.js";
import { indexTask, place, setPhase } from "../task-index.js";
import type { Folders, TaskScope } from "./folder.js";
import { groupFolders } from "./groups.js";
import { newJobRun } from "./jobs.js";
import { serviceFolders } from "./services.js";
import { markStale, startsStale } from "./stale.js";

export function addTask(state: RunState, { plan, parent }: EventData<"task.added">): void {
  if (state.tasks.has(plan.id)) return;
  const task = newTask(plan, parent);
  state.tasks.set(plan.id, task);
  indexTask(state.index, state.tasks, task);
  if (parent !== null) state.tasks.get(parent)?.children.push(plan.id);
  state.finished = null;
}

export function openAttempt({ state, task, atMs }: TaskScope, data: EventData<"task.started">): void {
  const reports = data.reports ?? [];
  task.attempts.push({
    taskId: task.plan.id,
    attempt: task.attempts.length + 1,
    startedAtMs: atMs,
    steps: [],
    stage: { is: "starting" },
    cause: task.next?.cause ?? null,
    reports,
    wantsPane: data.wantsPane,
    surface: "headless",
    pane: null,
    headlessReason: data.headlessReason ?? null,
    tokenHash: null,
    process: null,
    hangUp: null,
    carriedOn: false,

    exit: null,

    warning: null,

    block: null,

    awaiting: [],
    agent: data.agent ? newAgentRun(data.agent, data.canary ?? false, data.attended ?? null) : null,
    job: task.plan.kind === "job" ? newJobRun() : null,
  });
  for (const ask of [...task.calls, ...task.questions]) ask.reported ||= reports.includes(ask.id);
  for (const message of task.messages) message.delivered ||= reports.includes(message.id);
  const account = data.agent ? state.accounts.get(data.agent) : undefined;
  if (account?.stagger.left) account.stagger = { left: account.stagger.left - 1, lastStartMs: atMs };
  task.stale = startsStale(state, task);
  task.next = null;
  task.error = null;
  setPhase(state, task, "active");
}

function requeue({ state, task }: TaskScope, cause: RequeueCause, dueAtMs: number | null = null): void {
  task.next = { cause, dueAtMs };
  setPhase(state, task, "queued");
}

function end({ state, task }: TaskScope, phase: EndPhase, error: Problem | null): void {
  if (hasEnded(task)) return;
  // One of a group's tasks was retried just after this ending was decided on.
  if (hasMembers(task) && !state.index.groups.has(task)) return;
  // A retry was accepted just after this ending was decided on. The retry has been promised, so it wins.
  const overtaken = task.stop === "retry" && task.phase === "active" && !state.cancelling;
  if (overtaken && (phase === "succeeded" || phase === "failed")) return;
  task.swept = phase === "cancelled" && (task.swept || task.stop !== "cancel");
  Object.assign(task, {
    error,
    stop: null,
    next: isBudgetStop(task, error) ? task.next : null,
    finishing: false,
    lostService: null,
  });
  if (hasMembers(task)) task.stale = needsOf(state, task).some(({ stale }) => stale);
  // Only when a reopened task ends is it known whether its agent was given anything to do.
  if (task.reopened && !isUntouched(task)) markStale(state, task);
  setPhase(state, task, phase);
}

/**
 * Whether a task with `after`, such as a report or a clean-up, runs again when a task that it comes after does.
 * If it has run and has `rerun: false`, only a person may run it again.
 */
function followsAgain(follower: Task): boolean {
  const hasRun = follower.phase === "succeeded" || follower.phase === "failed";
  return (hasRun && follower.plan.rerun && !follower.plan.service) || endedForItsNeeds(follower);
}

/**
 * Queues a task again with all its retries restored.
 * Also queues its group, and every task that ended only because of it.
 */
export function revive(state: RunState, first: Task, withCancelled = true): void {
  const revived = new Set([first]);
  for (const task of revived) {
    Object.assign(task, {
      error: null,
      stop: null,
      spent: unspent(),
      tier: 0,
      returned: false,
      swept: false,
      reopened: null,
      lostService: null,
      finishing: false,
    });
    task.next = task.attempts.length > 0 ? { cause: "asked", dueAtMs: null } : null;
    setPhase(state, task, "queued");
    for (const dependant of state.index.dependants.get(task.plan.id) ?? []) {
      const wasHeldUp = withCancelled ? endedForItsNeeds(dependant) : dependant.phase === "skipped";
      if (hasMembers(dependant) ? hasEnded(dependant) : wasHeldUp) revived.add(dependant);
    }
    for (const follower of state.index.followers.get(task.plan.id) ?? []) {
      if (withCancelled && !task.plan.service && followsAgain(follower)) revived.add(follower);
    }
    for (const child of childrenOf(state, task)) {
      if (withCancelled && child.phase === "cancelled" && child.swept && child.plan.rerun) revived.add(child);
    }
  }
}

function requestStop({ state, task }: TaskScope, next: NonNullable<Task["stop"]>): void {
  for (const member of next === "cancel" ? familyOf(state, task) : [task]) {
    if (!hasEnded(member)) {
      if (member.stop !== "cancel") member.swept = member !== task;
      member.stop = next;
    }
    place(state.index, member);
  }
}

/**
 * The progress that a task keeps when a budget has stopped it.
 * The task goes on with the same agent, in the same conversation.
 */
function progressOf({ tier, spent, reopened, next, attempts }: Task): Partial<Task> {
  return {
    tier,
    spent,
    reopened,
    next: next ?? (attempts.length > 0 ? { cause: "budget", dueAtMs: null } : null),
  };
}

export function reopenRun(state: RunState): void {
  for (const account of state.accounts.values()) {
    // Someone who reopens an ended run wants the work to start at once, so its cool-downs are dropped.
    if (account.cooldown?.exhausted || state.finished) Object.assign(account, { cooldown: null, errors: [] });
  }
  if (state.finished) Object.assign(state, { finished: null, cancelling: false });
}

type Transition = Exclude<keyof typeof taskEvents, "task.added" | "task.started" | "task.reused">;

export const taskFolders: Folders<Transition, TaskScope> = {
  ...groupFolders,
  ...serviceFolders,
  "task.requeued": (scope, { cause }) => {
    const { task } = scope;
    if (task.phase !== "active") return;
    if (task.stop === "open") task.stop = null;
    if (cause === "retry") task.spent.retries++;
    if (cause === "keeper-died" || cause === "reboot") task.spent.crashes++;
    if (cause === "surface-lost") task.headlessOnly = true;
    requeue(scope, cause);
  },
  "task.fell_over": (scope, { tier }) => {
    const { task } = scope;
    if (hasEnded(task) || tier !== task.tier + 1) return;
    task.tier = tier;
    requeue(scope, "next-tier");
  },
  "task.stop_requested": (scope, { next }) => requestStop(scope, next),
  "task.lost_service": (scope, { service }) => {
    if (scope.task.phase !== "active" || scope.task.stop === "cancel") return;
    scope.task.lostService = service;
    requestStop(scope, "cancel");
  },
  "task.retried": ({ state, task }, { plan }) => {
    if (task.phase === "active" && !remainsOf(task.attempts.at(-1))) return;
    if (plan) {
      if (plan.workDigest !== task.plan.workDigest)
        Object.assign(task, { workSince: task.attempts.length + 1, revisions: [] });
      const { needs, after, group, member, service } = task.plan;
      task.plan = { ...plan, needs, after, group, member, service };
      task.headlessOnly ||= lostItsPane(task);
      task.purse.limit = plan.budget ?? task.purse.limit;
    }
    const progress = !plan && isBudgetStop(task) ? progressOf(task) : null;
    reopenRun(state);
    // A service makes nothing that could be out of date.
    if (!task.plan.service) markStale(state, task);
    revive(state, task);
    Object.assign(task, progress);
  },
  "task.reopened": ({ state, task }, { text }) => {
    const { phase, error, tier, attempts } = task;
    if (phase === "queued" || phase === "active") return;
    const reopened = { afterAttempt: attempts.length, text, phase, error, result: resultOf(task) };
    reopenRun(state);
    // Opening a conversation only to look at it must not bring cancelled tasks back.
    revive(state, task, text !== null);
    Object.assign(task, {
      reopened,
      tier,
      next: { cause: text === null ? "open" : "revise", dueAtMs: null },
    });
    if (text !== null) task.revisions.push(text);
  },
  "task.finish_requested": ({ task }) => {
    task.finishing = !hasEnded(task);
  },
  "task.succeeded": (scope) => end(scope, "succeeded", null),
  "task.failed": (scope, { error }) => end(scope, "failed", error),
  "task.cancelled": (scope, { error }) => end(scope, "cancelled", error),
  "task.skipped": (scope, { error }) => end(scope, "skipped", error),
  "task.needs_attention": (scope, { error }) => end(scope, "needs_attention", error),
  "recovery.scheduled": (scope, { errorClass, count, dueAtMs, tier }) => {
    const { task } = scope;
    if (task.phase !== "active") return;
    task.spent[errorClass === "usage_limit" ? "limitWaits" : "recoveries"] = count;
    task.tier = tier;
    requeue(scope, "recovery", dueAtMs);
  },
  "recovery.started": () => {},
  "recovery.exhausted": () => {},
};
