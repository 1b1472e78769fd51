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

/** Text that may be too long for the journal: then `text` is its start, and `file` has all of it. */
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
  /** A lost pane whose cause is not on record yet. */
  hangUp: { atMs: number; continues: boolean } | null;
  /** The same process went on headless after losing its pane. */
  carriedOn: boolean;

  tokenHash: string | null;
  process: ProcessIdentity | null;
  exit: { exitCode: number | null; signal: string | null; interrupted: boolean } | null;
  warning: string | null;
  block: EventData<"worker.blocked">["block"];
  /** The children that it is blocked on. */
  awaiting: string[];
  agent: AgentRun | null;
  job: JobRun | null;
  /** It never ran, and stands for the success that the task had in that run. */
  reusedFrom?: string;
}

export interface Call extends Omit<EventData<"approval.requested">, "input" | "inputFile"> {
  /** The last attempt that waited for it. */
  attempt: number;
  /** A process of that attempt is waiting for it. */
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
  /** The last attempt of its task's parent that it was put to. */
  relayedTo: number | null;
  delivered: boolean;
  reported: boolean;
}

export interface Message {
  id: string;
  text: string;
  delivered: boolean;
  /** The request that took it. If its reply was lost, the same request gets it again. */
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
  /** The texts that its agent has been sent back with. */
  revisions: string[];
  /** A person has said that it is to end with its agent's last answer. */
  finishing: boolean;
  /** It is a service whose live attempt has been found ready. */
  serving: boolean;
  /** The service whose end it is being stopped for. */
  lostService: string | null;
  /** What it is queued for. A task that a budget has kept from starting keeps this. */
  next: { cause: RequeueCause; dueAtMs: number | null } | null;
  spent: { retries: number; crashes: number; recoveries: number; limitWaits: number };
  purse: Purse;
  /** It has been requeued for a lost surface, which happens once. */
  headlessOnly: boolean;
  tier: number;
  worktree: WorktreeReport | null;
  /** Each time that its work has reached a branch, the oldest first. */
  landings: Landing[];
  /** Its worktree was dropped with work that had not landed. */
  discarded?: true;
  parent: string | null;
  children: string[];
  /** Its parent has been given its outcome. */
  returned: boolean;
  /** It is, or was, cancelled only because its parent or the run was. */
  swept: boolean;
  /** Its latest attempt started from work that has been redone since. */
  stale: boolean;
  /** The first attempt at the work that it has today. A parent may give a child other work. */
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
    /** It has outlasted `maxWait`. Until `untilMs`, tasks give up on the account. */
    exhausted: boolean;
  } | null;
  /** Starts that are still to be spaced out after a release. */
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
  /** More tasks may come, so the run does not end when it runs out of them. */
  open: boolean;
  cancelling: boolean;
  finished: { status: FinalStatus; atMs: number } | null;
  keeper: ProcessIdentity | null;
  surface: SurfaceState;
  mode: ApprovalMode | null;
  purse: Purse;
  /** The team's and the user's, and those added since. */
  rules: Rules;
  /** Nothing waits for a person. */
  unattended: boolean;
  counters: { calls: number; questions: number; jumps: number };
}

/** Derived from the tasks, so that no decision has to look at all of them. */
export interface TaskIndex {
  /** How many tasks the run had before each. */
  ordinals: Map<Task, number>;
  dependants: Map<string, Task[]>;
  /** By a task's id: the tasks that come `after` it. */
  followers: Map<string, Task[]>;
  /** How many tasks it still waits for, how many of them will never do, and the services among its needs. */
  blockers: Map<Task, { unmet: number; broken: number; services: Task[] }>;
  /** Each service, and the tasks that need it and have not ended. */
  clients: Map<Task, Set<Task>>;
  /** Groups that wait for nothing: their items are to be listed, or all their tasks have ended. */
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
  /** Where the run is today, for the commands in remedies. It is never stored. */
  runDir: string;
  tasks: Map<string, Task>;
  accounts: Map<string, Account>;
  index: TaskIndex;
}
