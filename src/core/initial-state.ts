import { newPurse } from "./budget.js";
import type { TaskPlan } from "./events/task.js";
import type { RunState, SurfaceState, Task } from "./state.js";
import { buildIndex } from "./task-index.js";
import type { ApprovalMode, TaskSpec, Team } from "./team.js";

/** What a run starts from, and keeps as `team.json`. The journal is folded on top of it. */
export interface RunSetup {
  format: number;
  runId: string;
  createdAt: string;
  /** Makes the name of the run's socket folder unguessable. */
  nonce: string;
  team: Team;
  userMode: ApprovalMode | null;
  open: boolean;
  /** The run is one of many short runs. Such runs reuse each other's recent preflight results. */
  sharesPreflights?: boolean;
  /**
   * The file that the team was read from, with a digest of its text.
   * The prompts have a digest of their own, because they may be in other files.
   */
  teamFile?: { path: string; text: string; prompts: string };
  /** The names of the caller's variables. Their values live only in memory. */
  envNames: string[];
}

export function planOf(spec: TaskSpec): TaskPlan {
  const { id, work, needs, followUp, timeoutMs, retries, visible, rerun, keepChildren } = spec;
  return {
    id,
    kind: work.kind,
    needs: [...new Set(needs)],
    ...(spec.after && { after: spec.after }),
    ...(spec.each && { group: { pairs: spec.each.pairs, size: spec.each.size } }),
    ...(spec.member && { member: spec.member }),
    ...(spec.ready && { service: true }),
    follows: followUp?.runId === null ? followUp.taskId : null,
    ...(followUp?.runId ? { followsEarlier: `${followUp.runId}/${followUp.taskId}` } : {}),
    tiers: work.kind === "agent" ? work.tiers : [],
    ...(work.kind === "agent" && work.interactive
      ? { interactive: true, promptless: work.prompt === "" }
      : {}),
    ...(spec.check && { check: { rounds: spec.check.rounds, timeoutMs: spec.check.timeoutMs } }),
    ...(spec.merge && { merge: spec.merge }),
    timeoutMs,
    ...(spec.budget && { budget: spec.budget }),
    ...(work.kind === "job" && work.prompt !== null && { promptsJob: true }),
    ...(spec.graceMs === undefined ? {} : { graceMs: spec.graceMs }),
    ...(spec.result && { result: spec.result }),
    retries,
    visible: visible && work.kind !== "job",
    rerun,
    keepChildren,
    worktree: spec.worktree !== null,
    ...(spec.worktree?.setup ? { setsUp: true } : {}),
    onSurfaceLoss: spec.onSurfaceLoss,
    approvalMode: spec.approvalMode,
  };
}

export function unspent(): Task["spent"] {
  return { retries: 0, crashes: 0, recoveries: 0, limitWaits: 0 };
}

export function newTask(plan: TaskPlan, parent: string | null): Task {
  return {
    plan,
    phase: "queued",
    attempts: [],
    error: null,
    notes: [],
    stop: null,
    reopened: null,
    revisions: [],
    finishing: false,
    serving: false,
    lostService: null,
    next: null,
    spent: unspent(),
    purse: newPurse(plan.budget),
    headlessOnly: false,
    tier: 0,
    worktree: null,
    landings: [],
    parent,
    children: [],
    returned: false,
    swept: false,
    stale: false,
    workSince: 1,
    mode: null,
    calls: [],
    questions: [],
    messages: [],
  };
}

export function unharmedSurface(provider: string | null): SurfaceState {
  return { provider, lockout: null, panesLost: 0, deadServers: [], spawnFailures: 0, attachCommand: null };
}

export function initialState(
  { runId, team, userMode, open }: RunSetup,
  runDir = `.paneward/runs/${runId}`,
): RunState {
  const tasks = new Map(team.tasks.map((spec) => [spec.id, newTask(planOf(spec), null)]));
  return {
    runId,
    runDir,
    policy: {
      concurrency: team.concurrency,
      maxPanes: team.maxPanes,
      classifyWindowMs: team.classifyWindowMs,
      lockoutAfter: team.lockoutAfter,
      recovery: team.recovery,
      mode: team.approvals.mode ?? userMode ?? "manual",
      expireAfterMs: team.approvals.expireAfterMs,
      uncountedAgents: Object.keys(team.agents).filter((name) =>
        ["command", "acp"].includes(team.agents[name]?.adapter ?? ""),
      ),
    },
    open,
    cancelling: false,
    finished: null,
    keeper: null,
    surface: unharmedSurface(null),
    mode: null,
    purse: newPurse(team.budget),
    rules: { allow: [...(team.approvals.allow ?? [])], deny: team.approvals.deny ?? [] },
    unattended: false,
    counters: { calls: 0, questions: 0, jumps: 0 },
    tasks,
    accounts: new Map(),
    index: buildIndex(tasks),
  };
}
