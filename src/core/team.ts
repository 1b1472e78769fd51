/**
 * A validated team: every default filled in, every path absolute, every duration in milliseconds.
 * It is plain JSON, because a run stores it as `team.json`.
 */
export interface Team {
  name: string | null;
  /** The folder that relative paths were resolved against. */
  baseDir: string;
  /** Where worktrees go, if not in the user's state folder. */
  worktreeDir?: string;
  concurrency: number;
  /** `auto`, `headless`, or the name of a built-in surface. */
  surface: string;
  maxPanes: number;
  classifyWindowMs: number;
  lockoutAfter: number;
  layout: Layout;
  keepFailedPanes: boolean;
  /** A command that gets an event as JSON on stdin when a person is needed or the run ends. */
  notify: Command | null;
  /** The built-in agents and the team's own, with `extends` and the top-level `errors` merged in. */
  agents: Record<string, AgentDefinition>;
  recovery: RecoveryPolicy;
  approvals: { mode: ApprovalMode | null; expireAfterMs: number; allow?: string[]; deny?: string[] };
  /** For all of the run's agents together. */
  budget?: Budget;
  /** By the name of a model. */
  prices?: Record<string, Price>;
  /** The path of each job provider's module, by the provider's name. */
  jobProviders: Record<string, string>;
  /** The top-level `env`, `onSurfaceLoss` and `defaults` as task keys, for tasks that are added later. */
  taskDefaults: Record<string, unknown>;
  tasks: TaskSpec[];
}

export const LAYOUTS = ["tiled", "windows"] as const;
export type Layout = (typeof LAYOUTS)[number];

export const LOSS_POLICIES = ["requeue", "continue"] as const;
export type LossPolicy = (typeof LOSS_POLICIES)[number];

/** From the strictest to the loosest. */
export const APPROVAL_MODES = ["manual", "accept-edits", "auto"] as const;
export type ApprovalMode = (typeof APPROVAL_MODES)[number];

export const ERROR_CLASSES = [
  "rate_limit",
  "server_error",
  "usage_limit",
  "auth",
  "not_installed",
  "preflight_failed",
  "invalid_request",
] as const;
export type ErrorClass = (typeof ERROR_CLASSES)[number];

/** Agents that have an adapter of their own, and profiles of the adapter for ACP. */
const NATIVE_AGENTS = ["claude", "codex", "pi"] as const;
export const ACP_AGENTS = ["gemini", "opencode", "qwen"] as const;
export const BUILT_IN_AGENTS = [...NATIVE_AGENTS, ...ACP_AGENTS] as const;
/** `acp` drives any other program that speaks ACP. */
export type BuiltInAgent = (typeof BUILT_IN_AGENTS)[number] | "acp";

export type Environment = Record<string, string>;

/** A string runs in `sh -c`; a list is an argv. */
export type Command = string | string[];

/** The most that agents may use. `cost` is in dollars, and `tokens` counts input and output together. */
export interface Budget {
  cost?: number | undefined;
  tokens?: number | undefined;
}

/** Dollars for a million tokens. `cacheRead` and `cacheWrite` default to the price of input. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
}

export interface RecoveryPolicy {
  maxAttempts: number;
  backoffMs: number[];
  cohortSize: number;
  cohortWindowMs: number;
  cooldownMs: number;
  maxWaitMs: number;
}

/** One agent account. Its name in `Team.agents` is what tiers and cool-downs refer to. */
export interface AgentDefinition {
  /** The adapter that drives the agent: a built-in adapter, or `command` for any other program. */
  adapter: BuiltInAgent | "command";
  /** What to run. For a built-in adapter this replaces the program's name, and null means the usual program. */
  command: Command | null;
  resume: Command | null;
  preflight: Command | null;
  /** The model for tasks that name none. */
  model?: string | undefined;
  args: string[];
  env: Environment;
  errors: Partial<Record<ErrorClass, string[]>>;
  /** Maps the role that a task names to the agent's own name for that role. */
  roles: Record<string, string>;
}

export interface CommandWork {
  kind: "command";
  run: Command;
}

export interface AgentWork {
  kind: "agent";
  /** Names in `Team.agents`, tried in order. Empty only in a follow-up, which uses the followed task's agent. */
  tiers: string[];
  prompt: string;
  model: string | null;
  role: string | null;
  maxTurns: number | null;
  args: string[];
  /** The agent stays open between turns, until a person ends the task. The prompt may then be empty. */
  interactive?: true;
}

export interface JobWork {
  kind: "job";
  provider: string;
  options: Record<string, unknown>;
  prompt: string | null;
  run: Command | null;
  /** Set when the task also names an agent, for providers that run agents elsewhere. */
  agent: Omit<AgentWork, "kind" | "prompt"> | null;
}

/** A command that must succeed before its task can succeed. */
export interface Check {
  run: Command;
  /** How many times the task's agent may be sent back to mend its work. */
  rounds: number;
  timeoutMs: number | null;
}

/** One task of a group, and the item that it is for. */
export interface Member {
  id: string;
  item: string;
}

/** Where a group's items come from. */
export type ItemSource = { list: string[] } | { glob: string[] } | { from: string };

export interface Each {
  source: ItemSource;
  /** The needed groups that this group is paired with. Each task depends on their task for the same item. */
  pairs: string[];
  /**
   * How many tasks the group has, if that is known before the run.
   * The tasks are then in the team, and are the group's needs.
   */
  size: number | null;
}

/** How many times an agent may be sent back to mend its work, unless its check says otherwise. */
export const DEFAULT_ROUNDS = 3;

/** A task's work lands on a branch as its last step. */
export interface Merge {
  /** The branch to land on. Null means the branch that the task's worktree started from. */
  into: string | null;
  squash: boolean;
}

export interface TaskSpec {
  id: string;
  work: CommandWork | AgentWork | JobWork;
  /** Includes the task that `followUp` or `worktree.from` names, if that task is in this run. */
  needs: string[];
  /** The tasks that must have ended first, however they ended. */
  after?: string[];
  /** Makes the task a group, which runs nothing itself. The other keys are the pattern for the group's tasks. */
  each?: Each;
  /** For a group's task. `from` is the task whose result gave the items. */
  member?: { group: string; item: string; from?: string };
  /** Makes the task a service, which is ready once `ready.run` succeeds. */
  ready?: { run: Command; timeoutMs: number };
  /** A null `runId` means this run. Without `ownCwd`, the task works in the followed task's folder. */
  followUp: { runId: string | null; taskId: string; ownCwd?: true } | null;
  cwd: string;
  /** The team's variables, then those of `defaults`, then the task's own. */
  env: Environment;
  timeoutMs: number | null;
  /** The program that runs the task's string commands, with its flags. The default is `sh`. */
  shell?: string[] | undefined;
  /** The time between SIGTERM and SIGKILL, if the task sets one. */
  graceMs?: number | undefined;
  /** Set where a command's standard output is its result. */
  result?: "stdout" | undefined;
  check?: Check;
  merge?: Merge;
  /**
   * Covers the task and its descendants. False lets a task whose usage is unknown run although the run has a budget.
   */
  budget?: Budget | false | undefined;
  retries: number;
  visible: boolean;
  tty: boolean;
  keepChildren: boolean;
  rerun: boolean;
  onSurfaceLoss: LossPolicy;
  approvalMode: ApprovalMode | null;
  /** `from` is the task whose branch this one starts from; null means `base`, or the checkout's HEAD. */
  worktree: { from: string | null; base?: string; branch?: string; copy?: string[]; setup?: Command } | null;
  /** For a task that came from another machine: the results that its needs had on that machine, by task id. */
  givenResults?: Record<string, string>;
}

export function toArgv(command: Command, shell: string[] = ["/bin/sh"]): string[] {
  return typeof command === "string" ? [...shell, "-c", command] : command;
}
