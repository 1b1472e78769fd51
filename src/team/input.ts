import type { ApprovalMode, Command, ErrorClass, Layout, LossPolicy } from "../core/team.js";
import type { SurfaceChoice } from "../surface/registry.js";

/** `"500ms"`, `"30s"`, `"10 min"`, `"1h30m"`, `"7d"`, or a number of seconds. */
export type DurationInput = string | number;

/** Environment variables. Numbers and booleans become text. */
export type EnvInput = Record<string, string | number | boolean>;

/** Phrases that put an agent's failure in a class, as in `{ usage_limit: ["out of usage"] }`. */
export type ErrorPhrasesInput = Partial<Record<ErrorClass, string | string[]>>;

/** One task, with the keys that it has in a team file. */
export interface TaskInput {
  /** A string runs in `sh -c`; a list is an argv. */
  run?: Command;
  /** The coding agent, or several to try in order. */
  agent?: string | string[];
  /** What the agent or job is asked to do. */
  prompt?: string;
  /** A file that holds the prompt. */
  promptFile?: string;
  /** The model, by the agent's own name for it. */
  model?: string;
  /** One of the agent's named roles. */
  role?: string;
  /** The most turns that the agent may take, where it has such a limit. */
  maxTurns?: number;
  /** More arguments for the agent's program. */
  args?: string | string[];
  /** Hands the task to an external job provider. False opts out of a job in `defaults`. */
  job?: string | false | { provider: string; options?: Record<string, unknown> };
  /** Continues the conversation or job of `TASK`, or of an earlier run's `RUN/TASK`. */
  followUp?: string;
  /** The tasks that must succeed first. */
  needs?: string | string[];
  /** The folder to work in, which must exist. Default: the team's folder. */
  cwd?: string;
  /** Variables on top of the team's. */
  env?: EnvInput;
  /** How long an attempt may take. Default: `"none"`. */
  timeout?: DurationInput;
  /** How many times a failed task is tried again. Default: 0. */
  retries?: number;
  /** False: never take a pane. Default: true. */
  visible?: boolean;
  /** True: get a terminal even when headless. Default: false. */
  tty?: boolean;
  /** What happens when the task's pane is lost. Default: the team's choice. */
  onSurfaceLoss?: LossPolicy;
  /** Which of the task's calls wait for a person. Default: the team's choice. */
  approvalMode?: ApprovalMode;
  /** False: a lost attempt is never repeated unasked. Default: true. */
  rerun?: boolean;
  /** True: leave background processes running after success. Default: false. */
  keepChildren?: boolean;
  /** Work in a git worktree and branch of its own, started from HEAD or from another task's branch. */
  worktree?: boolean | { from: string };
}

/** Another account or set of flags for a known agent, or any other program as an agent. */
export interface AgentInput {
  /** The agent to start from: `claude`, `codex`, `pi`, or another of the team's. */
  extends?: string;
  /** What to run. It gets the prompt on stdin or as `{promptFile}`. For a built-in agent, its program. */
  command?: Command;
  /** Run instead of `command` to continue an interrupted attempt. */
  resume?: Command;
  /** A quick check that the agent can work. When it fails, the next tier is tried. */
  preflight?: Command;
  /** More arguments for the agent's program. */
  args?: string | string[];
  /** Variables for this agent only. */
  env?: EnvInput;
  /** Error phrases for this agent only. */
  errors?: ErrorPhrasesInput;
  /** From the role that a task names to the agent's own name for it. */
  roles?: Record<string, string>;
}

/** How agents ride out rate limits and outages. */
export interface RecoveryInput {
  /** Recoveries for each task. Default: 2. */
  maxAttempts?: number;
  /** The wait before each recovery. Default: `["30s", "2m"]`. */
  backoff?: DurationInput | DurationInput[];
  /** How many errors from one account start a shared cool-down. Default: 3. */
  cohortSize?: number;
  /** How close together those errors must be. Default: `"2m"`. */
  cohortWindow?: DurationInput;
  /** How long a cool-down lasts. Default: `"5m"`. */
  cooldown?: DurationInput;
  /** The longest wait for an account to work again. Default: `"6h"`. */
  maxWait?: DurationInput;
}

/** A team as an object, with the keys of a team file. */
export interface TeamInput {
  /** For editors; paneward ignores it. */
  $schema?: string;
  /** What the team is called in listings. */
  name?: string;
  /** The tasks by id. A command is short for `{ run: command }`. */
  tasks?: Record<string, TaskInput | Command>;
  /** Tasks at once. Default: 4. */
  concurrency?: number;
  /** Where tasks are shown. Default: `"auto"`, the multiplexer that the caller is in, else headless. */
  surface?: SurfaceChoice;
  /** Panes at once; further tasks run headless. Default: 6. */
  maxPanes?: number;
  /** Panes side by side, or a window for each task. Default: `"tiled"`. */
  layout?: Layout;
  /** True: leave a failed task's pane open. Default: false. */
  keepFailedPanes?: boolean;
  /** How long a lost pane's worker may still report completion. Default: `"2s"`. */
  classifyWindow?: DurationInput;
  /** Losses before the surface is off for the run. Default: 1. */
  lockoutAfter?: number;
  /** Whether a task that loses its pane starts again headless or goes on. Default: `"requeue"`. */
  onSurfaceLoss?: LossPolicy;
  /** A command that gets an event as JSON on stdin when a person is needed or the run ends. */
  notify?: Command;
  /** Variables for every task. */
  env?: EnvInput;
  /** Task keys for every task that they suit. */
  defaults?: Omit<TaskInput, "followUp">;
  /** The team's own agents by name. A command is short for `{ command }`. */
  agents?: Record<string, AgentInput | Command>;
  /** Error phrases for every agent. */
  errors?: ErrorPhrasesInput;
  /** How agents ride out rate limits and outages. */
  recovery?: RecoveryInput;
  /** Which calls wait for a person, and for how long. Default: the user's own mode or `"manual"`, and `"7d"`. */
  approvals?: { mode?: ApprovalMode; expireAfter?: DurationInput };
  /** Job providers by name: the path of a module whose default export is the provider. */
  jobProviders?: Record<string, string>;
}
