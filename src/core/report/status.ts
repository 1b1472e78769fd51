import { deferredOn } from "../decide/backpressure.js";
import { lossCounts } from "../decide/degrade.js";
import type { JobRun } from "../fold/jobs.js";
import { isoTime } from "../format.js";
import { commandFor } from "../quote.js";
import { resultOf } from "../reopening.js";
import { listedTasks } from "../select.js";
import { outcomeOf, remainsOf, verdictOf } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";
import { groupStatus, shapeStatus } from "./groups.js";
import { inboxOf, type ReadPayload } from "./inbox.js";
import { showsStale } from "./stale.js";
import { laterSteps, stepStatus } from "./steps.js";
import type {
  AttemptStatus,
  CooldownStatus,
  Lockout,
  RunStatus,
  TaskStatus,
  TaskStatusName,
} from "./types.js";
import { budgetStatus, usageOf } from "./usage.js";
import { statusName, waitingOf } from "./waiting.js";
import { worktreeStatus } from "./worktree.js";

/** What a status needs from outside the journal. */
export interface Observations {
  nowMs: number;
  name: string | null;
  runDir: string;
  startedAt: string;
  runnerPid: number | null;
  keeperAlive: boolean;
  read: ReadPayload;
}

function jobStatus({ jobId, state, request, url, links }: JobRun): Partial<AttemptStatus> {
  const { provider = null, requestId = null, parentJobId = null } = request ?? {};
  return { jobId, jobState: state, provider, requestId, parentJobId, url, links };
}

function attemptStatus(attempt: Attempt): AttemptStatus {
  const { agent, exit, job } = attempt;
  const [verdict, remains] = [verdictOf(attempt), remainsOf(attempt)];
  return {
    attempt: attempt.attempt,
    surface: attempt.surface,
    paneId: attempt.pane?.id ?? null,
    pid: attempt.process?.pid ?? null,
    outcome: outcomeOf(attempt),
    exitCode: exit?.exitCode ?? null,
    signal: exit?.signal ?? null,
    startedAt: isoTime(attempt.startedAtMs),
    endedAt: remains && isoTime(remains.atMs),
    headlessReason: attempt.headlessReason,
    lostTo: verdict?.lostTo ?? null,
    errorClass: verdict?.failure?.errorClass ?? null,
    warning: attempt.warning,
    leftovers: remains?.leftovers ?? [],
    ...laterSteps(attempt),
    ...(agent ? { agent: agent.name, sessionId: agent.session?.sessionId ?? null, usage: agent.usage } : {}),
    ...(job ? jobStatus(job) : {}),
  };
}

export function taskStatus(state: RunState, task: Task, nowMs: number, read: ReadPayload): TaskStatus {
  const waiting = waitingOf(state, task, nowMs);
  const result = resultOf(task);
  return {
    id: task.plan.id,
    status: statusName(task, waiting),
    stale: showsStale(task),
    optional: task.plan.optional ?? false,
    kind: task.plan.kind,
    result: result ? read(result) : null,
    error: task.error,
    waiting,
    ...stepStatus(task),
    note: task.notes.at(-1) ?? null,
    denials: task.calls.filter(({ status }) => status === "denied").length,
    needs: task.plan.needs,
    parent: task.parent,
    usage: usageOf(state, [task]),
    budget: budgetStatus(task.purse),
    worktree: worktreeStatus(state, task),
    ...shapeStatus(task),
    attempts: task.attempts.map(attemptStatus),
  };
}

export function lockoutOf(state: RunState): Lockout | null {
  const { lockout } = state.surface;
  return lockout && { since: isoTime(lockout.sinceMs), cause: lockout.cause, counts: lossCounts(state) };
}

function cooldownsOf(state: RunState): CooldownStatus[] {
  return [...state.accounts].flatMap(([account, { cooldown }]) => {
    if (!cooldown || cooldown.exhausted || state.finished) return [];
    const times = { since: isoTime(cooldown.sinceMs), until: isoTime(cooldown.untilMs) };
    return [
      { account, errorClass: cooldown.errorClass, ...times, deferred: deferredOn(state, account).length },
    ];
  });
}

export function runStatus(state: RunState, seen: Observations): RunStatus {
  const { runId, finished, surface } = state;
  const status = finished?.status ?? (seen.runnerPid === null ? "interrupted" : "running");
  const tasks = listedTasks(state).map((task) => taskStatus(state, task, seen.nowMs, seen.read));
  return {
    runId,
    name: seen.name,
    status,
    runnerPid: status === "running" ? seen.runnerPid : null,
    keeperPid: seen.keeperAlive ? (state.keeper?.pid ?? null) : null,
    remedy: status === "interrupted" ? commandFor(state, "resume") : null,
    runDir: seen.runDir,
    startedAt: seen.startedAt,
    endedAt: finished ? isoTime(finished.atMs) : null,
    surface: {
      provider: surface.provider,
      lockout: lockoutOf(state),
      attachCommand: finished ? null : surface.attachCommand,
    },
    approvalMode: state.mode ?? state.policy.mode,
    rules: structuredClone(state.rules),
    unattended: state.unattended,
    denials: tasks.reduce((sum, { denials }) => sum + denials, 0),
    cooldowns: cooldownsOf(state),
    usage: usageOf(state, [...state.tasks.values()]),
    budget: budgetStatus(state.purse),
    ...inboxOf(state.index.asking, (ask) => ask === "pending", seen.read, state.rules.allow),
    groups: [...state.tasks.values()]
      .filter(({ plan }) => plan.group)
      .map((group) => groupStatus(state, group)),
    tasks,
  };
}

export function countStatuses(tasks: TaskStatus[]): Partial<Record<TaskStatusName, number>> {
  const counts: Partial<Record<TaskStatusName, number>> = {};
  for (const { status } of tasks) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}
