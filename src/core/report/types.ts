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
  /** Why the attempt is headless although the run has a surface. */
  headlessReason: string | null;
  /** The cause, if the attempt was lost. */
  lostTo: "pane-closed" | "mux-dead" | "unknown" | "keeper-died" | "reboot" | null;
  errorClass: ErrorClass | null;
  warning: string | null;
  /** The processes that the worker had left running, and that paneward ended. */
  leftovers: string[];
  /** Null unless the attempt's check has started. `outcome` is null while the check runs. */
  check: { outcome: AttemptOutcome | null; exitCode: number | null } | null;
  agent?: string;
  sessionId?: string | null;
  usage?: Usage | null;
  /** This field and those below are only for an external job. `jobId` is null until the provider has given an id. */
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
  /** What could not be set up in the worktree, or what may have gone wrong there. */
  warnings?: string[] | undefined;
}

export interface LandedStatus {
  into: string;
  /** The branch's tip just after the landing. */
  commit: string;
  squashed: boolean;
  /** False if the branch had all of the work already. */
  moved: boolean;
  at: string;
}

/** The budget of a run or a task. A limit that is not set is null. A task's `used` includes its descendants. */
export interface BudgetStatus {
  cost: number | null;
  tokens: number | null;
  used: { cost: number; tokens: number };
  spent: boolean;
}

export interface TaskStatus {
  id: string;
  status: TaskStatusName;
  /** The task has succeeded or is running, and a task that it needs has been redone since it started. */
  stale: boolean;
  /** The run may succeed however this task ends. */
  optional: boolean;
  kind: "command" | "agent" | "job";
  result: string | null;
  error: Problem | null;
  waiting: Waiting | null;
  /** The step that the task's attempt is in. Null while the task is queued, and once it has ended. */
  step: "prepare" | "work" | "check" | "land" | null;
  /** How many times the agent has been sent back (`round`), and may be (`rounds`). Null for a task with no check. */
  check: { round: number; rounds: number } | null;
  /** Set for a task that lands its own work. The check and the landing share one count of rounds. */
  merge: { into: string | null; squash: boolean; round: number; rounds: number } | null;
  /** Where the work of the task's latest attempt has landed. Null if it has not landed. */
  landed: LandedStatus | null;
  /** The latest `paneward note` from the task's worker. */
  note: string | null;
  /** How many of the task's calls were denied, whoever denied them. */
  denials: number;
  needs: string[];
  /** The tasks that this task comes `after`, if there are any. */
  after?: string[];
  /** For a task of a group: the group's name, and this task's item. */
  group?: string;
  item?: string;
  /** For a service: whether it is up, and has been found ready. */
  ready?: boolean;
  /** The id of an earlier run. The task has not run in this run, and keeps its success from that run. */
  reusedFrom?: string;
  parent: string | null;
  usage: Usage | null;
  budget: BudgetStatus | null;
  worktree: WorktreeStatus | null;
  attempts: AttemptStatus[];
}

/** A task with `each`. A group is listed in `RunStatus.tasks` only while it has no tasks of its own. */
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
  /** The deny rule, or the allow rules, that decided the call. */
  rules: string[];
  /**
   * A deny rule that may forbid the call, though the call's text does not settle that.
   * Only a person can approve such a call.
   */
  suspect: string | null;
  /** While the call is pending: rules for `approve --like` that would let similar calls through. */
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
  /** Includes the rules that were added during the run. */
  rules: { allow: string[]; deny: string[] };
  /** Nothing waits for a person. False again once the run has ended. */
  unattended: boolean;
  denials: number;
  cooldowns: CooldownStatus[];
  usage: Usage | null;
  budget: BudgetStatus | null;
  /** The pending calls, oldest first. */
  approvals: ApprovalStatus[];
  questions: QuestionStatus[];
  groups: GroupStatus[];
  tasks: TaskStatus[];
}
