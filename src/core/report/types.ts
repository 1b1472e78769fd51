import type { Problem } from "../errors.js";
import type { JobState } from "../events/jobs.js";
import type { ApprovalMode, ErrorClass } from "../team.js";
import type { Usage } from "../usage.js";

export type RunStatusName =
  "running" | "interrupted" | "succeeded" | "failed" | "cancelled" | "needs_attention";

export type TaskStatusName =
  "queued" | "running" | "waiting" | "succeeded" | "failed" | "cancelled" | "skipped" | "needs_attention";

export type AttemptOutcome = "succeeded" | "failed" | "lost" | "timed_out" | "cancelled";

export interface AttemptStatus {
  attempt: number;
  /** `headless`, or the provider's name. */
  surface: string;
  paneId: string | null;
  pid: number | null;
  /** Null while the attempt is live. */
  outcome: AttemptOutcome | null;
  exitCode: number | null;
  signal: string | null;
  startedAt: string;
  endedAt: string | null;
  /** Why it is headless although the run has a surface. */
  headlessReason: string | null;
  /** What a lost attempt was lost to. */
  lostTo: "pane-closed" | "mux-dead" | "unknown" | "keeper-died" | "reboot" | null;
  errorClass: ErrorClass | null;
  warning: string | null;
  /** What its worker had left running, and paneward ended. */
  leftovers: string[];
  /** Null unless its check has started. `outcome` is null while that runs. */
  check: { outcome: AttemptOutcome | null; exitCode: number | null } | null;
  agent?: string;
  sessionId?: string | null;
  usage?: Usage | null;
  /** From here on, only for an external job. The id is null until its provider has given one. */
  jobId?: string | null;
  jobState?: JobState | null;
  provider?: string | null;
  requestId?: string | null;
  /** The job that a follow-up continues. */
  parentJobId?: string | null;
  url?: string | null;
  links?: Record<string, string>;
}

export interface Waiting {
  on:
    | "approval"
    | "answer"
    | "dialog"
    | "person"
    | "children"
    | "back-off"
    | "cool-down"
    | "disk"
    | "conversation"
    | "keys";
  needsPerson: boolean;
  message: string;
  /** A command to paste, where a person can help. */
  remedy: string | null;
  until: string | null;
}

export interface WorktreeStatus {
  path: string;
  branch: string;
  commits: number;
  filesChanged: number;
  insertions: number;
  deletions: number;
  /** Files with changes that are not committed. */
  uncommitted: number;
  /** The task has used `git stash`. */
  stashed?: boolean | undefined;
  /** What the worktree has to do without, or what may have gone wrong in it. */
  warnings?: string[] | undefined;
}

export interface LandedStatus {
  into: string;
  /** The branch's tip just afterwards. */
  commit: string;
  squashed: boolean;
  /** False if the branch had all of the work already. */
  moved: boolean;
  at: string;
}

/** The limits of a run or a task, which are null where there is none. A task's `used` includes its descendants. */
export interface BudgetStatus {
  cost: number | null;
  tokens: number | null;
  used: { cost: number; tokens: number };
  spent: boolean;
}

export interface TaskStatus {
  id: string;
  status: TaskStatusName;
  /** It has succeeded or is at work, and a task that it needs has been redone since it started. */
  stale: boolean;
  /** However it ends, the run may succeed. */
  optional: boolean;
  kind: "command" | "agent" | "job";
  result: string | null;
  error: Problem | null;
  waiting: Waiting | null;
  /** What its attempt is at. Null while the task is queued, and once it has ended. */
  step: "prepare" | "work" | "check" | "land" | null;
  /** How many times its agent has been sent back, and may be. Null for a task with no check. */
  check: { round: number; rounds: number } | null;
  /** The same count for a task that lands by itself, whose check and landing share their rounds. Otherwise null. */
  merge: { into: string | null; squash: boolean; round: number; rounds: number } | null;
  /** Where the work of its latest attempt has landed, if it has. */
  landed: LandedStatus | null;
  /** Its worker's latest `paneward note`. */
  note: string | null;
  /** How many of its calls were denied, by whoever. */
  denials: number;
  needs: string[];
  /** The tasks that it comes after, if it has any. */
  after?: string[];
  /** For a task of a group: the group's name, and this task's item. */
  group?: string;
  item?: string;
  /** For a service: whether it is up, and has been found ready. */
  ready?: boolean;
  /** It has not run in this run, and keeps its success from the one with this id. */
  reusedFrom?: string;
  parent: string | null;
  usage: Usage | null;
  budget: BudgetStatus | null;
  worktree: WorktreeStatus | null;
  attempts: AttemptStatus[];
}

/** A task with `each`. It is among the run's tasks only while it has none of its own. */
export interface GroupStatus {
  id: string;
  status: TaskStatusName;
  /** The ids of its tasks. Null until its items are known. */
  tasks: string[] | null;
}

export interface ApprovalStatus {
  id: string;
  taskId: string;
  /** The parent of a child task. */
  parent: string | null;
  key: string;
  effect: "edit" | "external";
  summary: string;
  /** The exact call. */
  input: string;
  /** For an agent's edit: the call as a diff, with paths relative to the agent's folder. */
  diff?: string;
  status: "pending" | "approved" | "denied" | "expired" | "cancelled" | "superseded";
  requestedAt: string;
  expiresAt: string;
  decidedBy: string | null;
  decidedAt: string | null;
  reason: string | null;
  /** The deny rule, or the allow rules, that decided it. */
  rules: string[];
  /** A deny rule that it may be against, for all that its text shows. Only a person can approve it. */
  suspect: string | null;
  /** While it is pending: rules for `approve --like` that would let such calls through. */
  suggestedRules: string[];
  /** The earlier approval whose command was started and left no outcome. */
  repeats: string | null;
  exitCode: number | null;
}

export interface QuestionStatus {
  id: string;
  taskId: string;
  parent: string | null;
  text: string;
  answer: string | null;
  status: "pending" | "answered" | "cancelled";
  askedAt: string;
  answeredBy: string | null;
}

export interface Lockout {
  since: string;
  cause: "degrade" | "spawn-fail";
  counts: { pane: number; mux: number };
}

export interface CooldownStatus {
  account: string;
  errorClass: ErrorClass;
  since: string;
  until: string;
  deferred: number;
}

/** What `paneward status --json` prints. */
export interface RunStatus {
  runId: string;
  name: string | null;
  status: RunStatusName;
  runnerPid: number | null;
  keeperPid: number | null;
  /** The command that carries an interrupted run on. */
  remedy: string | null;
  runDir: string;
  startedAt: string;
  endedAt: string | null;
  surface: { provider: string | null; lockout: Lockout | null; attachCommand: string | null };
  approvalMode: ApprovalMode;
  /** With those that were added to the run. */
  rules: { allow: string[]; deny: string[] };
  /** Nothing waits for a person. It is false again once the run has ended. */
  unattended: boolean;
  denials: number;
  cooldowns: CooldownStatus[];
  usage: Usage | null;
  budget: BudgetStatus | null;
  /** The pending ones, oldest first. */
  approvals: ApprovalStatus[];
  questions: QuestionStatus[];
  groups: GroupStatus[];
  tasks: TaskStatus[];
}
