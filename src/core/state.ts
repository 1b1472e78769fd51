import type { AgentRun } from "./agent-run.js";
import type { Purse } from "./budget.js";
import type { Problem } from "./errors.js";
import type { AttemptKey, EventData } from "./events/index.js";
import type { TaskPlan } from "./events/task.js";
import type { WorktreeReport } from "./events/worker.js";
import type { JobRun } from "./fold/jobs.js";
import type { Landing } from "./fold/landing.js";
import type { StepRun } from "./fold/steps.js";
import type { Reopening } from "./reopening.js";
import type { Rules } from "./rules/rule.js";
import type { Stage } from "./stage.js";
import type { ApprovalMode, ErrorClass, RecoveryPolicy } from "./team.js";

export type ProcessIdentity = EventData<"keeper.started">;
export type PaneRecord = EventData<"surface.spawned">["pane"];
export type Session = EventData<"agent.session">;
export type LossCause = EventData<"surface.degraded">["cause"];
export type FinalStatus = EventData<"run.finished">["status"];
export type Outcome = "succeeded" | "failed" | "lost" | "timed_out" | "cancelled";
export type EndPhase = "succeeded" | "failed" | "cancelled" | "skipped" | "needs_attention";

/** Text that may be too long for the journal. If it is too long, `text` is its start and `file` has all of it. */
export interface Payload {
  text: string;
  file: string | null;
}

/** Why a task is being attempted again. */
export type RequeueCause =
  EventData<"task.requeued">["cause"] | "recovery" | "next-tier" | "asked" | "revise" | "budget";

export interface Attempt extends AttemptKey {
  startedAtMs: number;
  cause: RequeueCause | null;
  reports: string[];
  /** The steps that have run a process beside the work, in the order of their starts. */
  steps: StepRun[];
  stage: Stage;

  wantsPane: boolean;
  surface: string;
  pane: PaneRecord | null;
  headlessReason: string | null;
  /** Set when the pane has been lost, until the cause of the loss is on record. */
  hangUp: { atMs: number; continues: boolean } | null;
  /** The same process went on headless after losing its pane. */
  carriedOn: boolean;

  tokenHash: string | null;
  process: ProcessIdentity | null;
  exit: { exitCode: number | null; signal: string | null; interrupted: boolean } | null;
  warning: string | null;
  block: EventData<"worker.blocked">["block"];
  /** The ids of the children that the attempt is blocked on. */
  awaiting: string[];
  agent: AgentRun | null;
  job: JobRun | null;
  /** The id of an earlier run. The attempt never ran, and stands for the task's success in that run. */
  reusedFrom?: string;
}

export interface Call extends Omit<EventData<"approval.requested">, "input" | "inputFile"> {
  /** The last attempt that waited for the call. */
  attempt: number;
  /** A process of that attempt is still waiting for the decision. */
  awaited: boolean;
  input: Payload;
  requestedAtMs: number;
  status: "pending" | EventData<"approval.decided">["status"];
  decision: { by: string; atMs: number; reason: string | null; rules?: string[] } | null;
  delivered: boolean;
  reported: boolean;
  claim: { attempt: number; claimer: ProcessIdentity } | null;
  exitCode: number | null;
}

export interface Question {
  id: string;
  attempt: number;
  awaited: boolean;
  text: string;
  askedAtMs: number;
  status: "pending" | "answered" | "cancelled";
  answer: string | null;
  answeredBy: string | null;
  /** The last attempt of the parent task that was shown this question. */
  relayedTo: number | null;
  delivered: boolean;
  reported: boolean;
}

export interface Message {
  id: string;
  text: string;
  delivered: boolean;
  /** The id of the request that took the message. If the reply was lost, the same request gets the message again. */
  takenBy: string | null;
}

export interface Task {
  plan: TaskPlan;
  phase: "queued" | "active" | EndPhase;
  attempts: Attempt[];
  error: Problem | null;
  notes: string[];
  /** What to do once the live attempt has been stopped. */
  stop: EventData<"task.stop_requested">["next"] | null;
  reopened: Reopening | null;
  /** The texts that `revise` has sent the task's agent back with. */
  revisions: string[];
  /** A person has asked for the task to end with its agent's last answer. */
  finishing: boolean;
  /** The task is a service, and its live attempt has been found ready. */
  serving: boolean;
  /** The id of a needed service that has ended. The task is being stopped for that reason. */
  lostService: string | null;
  /** Why the task is queued again, and when it is due. This is kept if a budget stops the task from starting. */
  next: { cause: RequeueCause; dueAtMs: number | null } | null;
  spent: { retries: number; crashes: number; recoveries: number; limitWaits: number };
  purse: Purse;
  /** The task has been requeued after losing its pane. Later attempts run headless, so that happens only once. */
  headlessOnly: boolean;
  tier: number;
  worktree: WorktreeReport | null;
  /** Each time that the task's work has reached a branch, the oldest first. */
  landings: Landing[];
  /** The task's worktree was dropped with work that had not landed. */
  discarded?: true;
  parent: string | null;
  children: string[];
  /** The task's parent has been given the task's outcome. */
  returned: boolean;
  /** The task is being cancelled, or was cancelled, only because its parent or the run was. */
  swept: boolean;
  /** The task's latest attempt started from work that has been redone since. */
  stale: boolean;
  /** The number of the first attempt at the task's current work. A parent may give a child other work. */
  workSince: number;
  mode: ApprovalMode | null;
  calls: Call[];
  questions: Question[];
  messages: Message[];
}

export interface Account {
  errors: { errorClass: ErrorClass; atMs: number }[];
  cooldown: {
    errorClass: ErrorClass;
    sinceMs: number;
    untilMs: number;
    canaryFailed: boolean;
    /** The cool-down has outlasted `maxWait`. Until `untilMs`, tasks give up on the account. */
    exhausted: boolean;
  } | null;
  /** After a cool-down ends, starts are spaced out. `left` counts the starts that are still to be spaced. */
  stagger: { left: number; lastStartMs: number };
}

export interface Policy {
  concurrency: number;
  maxPanes: number;
  classifyWindowMs: number;
  lockoutAfter: number;
  recovery: RecoveryPolicy;
  /** The team's mode, else the user's own default. */
  mode: ApprovalMode;
  expireAfterMs: number;
  /** The team's agents that report no usage. */
  uncountedAgents: string[];
}

export interface SurfaceState {
  provider: string | null;
  lockout: { sinceMs: number; cause: EventData<"surface.locked_out">["cause"] } | null;
  panesLost: number;
  deadServers: string[];
  spawnFailures: number;
  attachCommand: string | null;
}

/** Everything about a run but its tasks and accounts. */
export interface RunFacts {
  runId: string;
  policy: Policy;
  /** More tasks may be added, so the run does not end when all its tasks have ended. */
  open: boolean;
  cancelling: boolean;
  finished: { status: FinalStatus; atMs: number } | null;
  keeper: ProcessIdentity | null;
  surface: SurfaceState;
  mode: ApprovalMode | null;
  purse: Purse;
  /** The rules of the team and of the user, and the rules that were added during the run. */
  rules: Rules;
  /** Nothing waits for a person. */
  unattended: boolean;
  counters: { calls: number; questions: number; jumps: number };
}

/** Derived from the tasks, so that no decision has to look at all of them. */
export interface TaskIndex {
  /** Each task's position in the order in which tasks joined the run. */
  ordinals: Map<Task, number>;
  dependants: Map<string, Task[]>;
  /** By a task's id: the tasks that come `after` it. */
  followers: Map<string, Task[]>;
  /**
   * For each task: how many tasks it still waits for (`unmet`), how many of those will never let it start (`broken`),
   * and the services among its needs.
   */
  blockers: Map<Task, { unmet: number; broken: number; services: Task[] }>;
  /** Each service, and the tasks that need it and have not ended. */
  clients: Map<Task, Set<Task>>;
  /** Groups that wait for no task. Either their items are ready to be listed, or all their tasks have ended. */
  groups: Set<Task>;
  active: Set<Task>;
  /** Queued tasks whose needs are met. Those in `again` go first. */
  again: Set<Task>;
  fresh: Set<Task>;
  /** Queued tasks that will never start. */
  doomed: Set<Task>;
  /** Tasks with a pending call or question. */
  asking: Set<Task>;
  /** Tasks that have not ended. */
  unfinished: Set<Task>;
}

/** The fold of a run's journal. It is changed in place, and only by `applyEvent`. */
export interface RunState extends RunFacts {
  /** The run's current folder, for the commands in remedies. The path is never stored. */
  runDir: string;
  tasks: Map<string, Task>;
  accounts: Map<string, Account>;
  index: TaskIndex;
}
