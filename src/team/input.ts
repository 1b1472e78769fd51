// Written by `npm run schema` from the keys in task-keys.ts and team-keys.ts. Edit those.

import type { SurfaceChoice } from "../surface/registry.js";

/** One task, with the keys that it has in a team file. */
export interface TaskInput {
  /** A command. A string runs in the task's shell; a list is an argv. */
  run?: string | boolean | (string | number | boolean)[];
  /** The program that runs the task's string commands, given -c. Default: sh. */
  shell?: string | (string | number | boolean)[];
  /** With stdout, a command's standard output is its result. Default: reported, by paneward done. */
  result?: "reported" | "stdout";
  /** The coding agent: claude, codex, pi, gemini, opencode, qwen or a name from agents. A list is tried in order. */
  agent?: string | string[];
  /** What the agent or job is asked to do. */
  prompt?: string;
  /** A file that holds the prompt, relative to the team file. */
  promptFile?: string;
  /** The model, by the agent's own name for it. */
  model?: string;
  /** One of the agent's named roles. */
  role?: string;
  /** The most turns that the agent may take, where it has such a limit. */
  maxTurns?: number;
  /** More arguments for the agent's program. */
  args?: string | number | boolean | (string | number | boolean)[];
  /** True: the agent stays open between turns, until a person ends it. Default: false. */
  interactive?: boolean;
  /** Hand the task to an external job provider. False opts out of a job in defaults. */
  job?:
    | string
    | {
        /** A name from jobProviders, or temporal. */
        provider?: string;
        /** Passed to the provider as they are. */
        options?: Record<string, unknown>;
      }
    | false;
  /** The tasks that must succeed first. If one fails, this task is skipped. */
  needs?: string | number | (string | number)[];
  /** The folder to work in, relative to the team file. It must exist. */
  cwd?: string;
  /** Variables on top of the team's. */
  env?: Record<string, string | number | boolean>;
  /** How long an attempt may take, such as 10m. Default: none. */
  timeout?: string | number | "none";
  /** How long the task's processes have from SIGTERM to SIGKILL. Default: 2s. */
  grace?: string | number;
  /** A command that must succeed for the task to. False opts out of a check in defaults. */
  check?:
    | string
    | boolean
    | (string | number | boolean)[]
    | {
        /** The command. A string runs in the task's shell; a list is an argv. */
        run?: string | boolean | (string | number | boolean)[];
        /** How many times the agent is sent back. Default: 3. */
        rounds?: number;
        /** How long one check may take. Default: the task's timeout. */
        timeout?: string | number | "none";
      }
    | false;
  /** The most that the task's agents and children may use. False opts out of one in defaults. */
  budget?:
    | {
        /** The most dollars. */
        cost?: number | string;
        /** The most tokens, of input and output together. */
        tokens?: number | string;
      }
    | false;
  /** How many times a failed task is tried again. Default: 0. */
  retries?: number;
  /** False: never take a pane. Default: true. */
  visible?: boolean;
  /** True: get a terminal even when headless. Default: false. */
  tty?: boolean;
  /** After a lost pane, start again headless (requeue) or go on (continue). */
  onSurfaceLoss?: "requeue" | "continue";
  /** Which of this task's calls wait for a person. */
  approvalMode?: "manual" | "accept-edits" | "auto";
  /** False: a lost attempt is never repeated unasked. Default: true. */
  rerun?: boolean;
  /** True: leave background processes running after success. Default: false. */
  keepChildren?: boolean;
  /** Work in a git worktree and branch of its own. Default: false. */
  worktree?:
    | boolean
    | {
        /** The task whose work this one starts from, committed or not. Implies needs. */
        from?: string | number;
        /** The git revision to start from. Default: HEAD. */
        base?: string;
        /** The name of the new branch. Default: paneward/RUN/TASK. */
        branch?: string;
        /** Untracked files to copy from the checkout, as patterns like those of .gitignore. */
        copy?: string | string[];
        /** A command that runs once in the new worktree, before the work. */
        setup?: string | boolean | (string | number | boolean)[];
      };
  /** Land the work on its branch as the task's last step. Default: false. */
  merge?:
    | boolean
    | {
        /** The branch to land on. Default: the one that the worktree started from. */
        into?: string;
        /** True: land the work as one commit. Default: false. */
        squash?: boolean;
      };
  /** Continue the conversation or job of TASK, or of an earlier run's RUN/TASK. */
  followUp?: string | number;
  /** The tasks that must have ended first, however they ended. */
  after?: string | number | (string | number)[];
  /** One task for each item of a list, of {glob: PATTERN}, or of the lines of {from: TASK}. */
  each?:
    | (string | number | boolean)[]
    | {
        /** Files and folders, relative to the team file. A pattern with "!" leaves some out. */
        glob?: string | string[];
        /** The task whose result has an item on each line. Implies needs. */
        from?: string;
      };
  /** Makes the task a service. Those that need it start once this command succeeds. */
  ready?:
    | string
    | boolean
    | (string | number | boolean)[]
    | {
        /** The command. It is run again and again until it succeeds. */
        run?: string | boolean | (string | number | boolean)[];
        /** How long the service may take to be ready. Default: 1m. */
        timeout?: string | number;
      };
}

/** Another account or set of flags for a known agent, or any other program as an agent. */
export interface AgentInput {
  /** The agent to start from: claude, codex, pi, gemini, opencode, qwen, or another of the team's. */
  extends?: string;
  /** The command of an agent that speaks the Agent Client Protocol on stdin and stdout. */
  acp?: string | boolean | (string | number | boolean)[];
  /** What to run, with the prompt on stdin or as {promptFile}; or a built-in agent's program. */
  command?: string | boolean | (string | number | boolean)[];
  /** Run instead of command to continue an interrupted attempt. */
  resume?: string | boolean | (string | number | boolean)[];
  /** A quick check that the agent can work. When it fails, the next tier is tried. */
  preflight?: string | boolean | (string | number | boolean)[];
  /** This agent's model, where the task names none. */
  model?: string;
  /** More arguments for the agent's program. */
  args?: string | number | boolean | (string | number | boolean)[];
  /** Variables for this agent only. */
  env?: Record<string, string | number | boolean>;
  /** Error phrases for this agent only, by class. */
  errors?: {
    /** Phrases in a failed agent's output that mean rate_limit. */
    rate_limit?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean server_error. */
    server_error?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean usage_limit. */
    usage_limit?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean auth. */
    auth?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean not_installed. */
    not_installed?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean preflight_failed. */
    preflight_failed?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean invalid_request. */
    invalid_request?: string | number | boolean | (string | number | boolean)[];
  };
  /** From a task's role to the agent's own name for it. */
  roles?: Record<string, string>;
}

/** A team as an object, with the keys of a team file. */
export interface TeamInput {
  /** Where editors find this schema. */
  $schema?: string;
  /** What the team is called in listings. */
  name?: string | number | boolean;
  /** The tasks by id. A command is short for { run }. */
  tasks?: Record<string, string | boolean | (string | number | boolean)[] | TaskInput>;
  /** Tasks at once. Default: 4. */
  concurrency?: number;
  /** Where tasks are shown. Default: auto, the multiplexer you are in, else headless. */
  surface?: SurfaceChoice;
  /** Panes at once; further tasks run headless. Default: 6. */
  maxPanes?: number;
  /** Panes side by side, or a window for each task. Default: tiled. */
  layout?: "tiled" | "windows";
  /** True: leave a failed task's pane open. Default: false. */
  keepFailedPanes?: boolean;
  /** How long a lost pane's worker may still report completion. Default: 2s. */
  classifyWindow?: string | number;
  /** Losses before the surface is off for the run. Default: 1. */
  lockoutAfter?: number;
  /** After a lost pane, start again headless (requeue, the default) or go on (continue). */
  onSurfaceLoss?: "requeue" | "continue";
  /** A command that gets an event as JSON on stdin when a person is needed or the run ends. */
  notify?: string | boolean | (string | number | boolean)[];
  /** Where worktrees go. Default: your own setting, else paneward/worktrees in your XDG state folder. */
  worktreeDir?: string;
  /** Variables for every task. */
  env?: Record<string, string | number | boolean>;
  /** Task keys for every task that they suit. */
  defaults?: Omit<TaskInput, "followUp" | "after" | "each" | "ready">;
  /** The team's own agents by name. A command is short for { command }. */
  agents?: Record<string, string | boolean | (string | number | boolean)[] | AgentInput>;
  /** Error phrases for every agent, by class. */
  errors?: {
    /** Phrases in a failed agent's output that mean rate_limit. */
    rate_limit?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean server_error. */
    server_error?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean usage_limit. */
    usage_limit?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean auth. */
    auth?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean not_installed. */
    not_installed?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean preflight_failed. */
    preflight_failed?: string | number | boolean | (string | number | boolean)[];
    /** Phrases in a failed agent's output that mean invalid_request. */
    invalid_request?: string | number | boolean | (string | number | boolean)[];
  };
  /** How agents ride out rate limits and outages. */
  recovery?: {
    /** Recoveries for each task. Default: 2. */
    maxAttempts?: number;
    /** The wait before each recovery. Default: [30s, 2m]. */
    backoff?: string | number | (string | number)[];
    /** How many errors from one account start a shared cool-down. Default: 3. */
    cohortSize?: number;
    /** How close together those errors must be. Default: 2m. */
    cohortWindow?: string | number;
    /** How long a cool-down lasts. Default: 5m. */
    cooldown?: string | number;
    /** The longest wait for an account to work again. Default: 6h. */
    maxWait?: string | number;
  };
  /** Which calls wait for a person, and for how long. */
  approvals?: {
    /** Which calls wait for a person. Default: your own setting, else manual. */
    mode?: "manual" | "accept-edits" | "auto";
    /** Calls that need no person: a shell command with *, edit:GLOB or tool:NAME. */
    allow?: string | number | boolean | (string | number | boolean)[];
    /** Calls that are refused in every mode, written as for allow. */
    deny?: string | number | boolean | (string | number | boolean)[];
    /** How long a held call waits for a decision. Default: 7d. */
    expireAfter?: string | number;
  };
  /** The most that all of the run's agents may use together. */
  budget?: {
    /** The most dollars. */
    cost?: number | string;
    /** The most tokens, of input and output together. */
    tokens?: number | string;
  };
  /** Dollars for a million tokens, by model. These come before the prices that paneward knows. */
  prices?: Record<
    string,
    {
      /** Dollars for a million input tokens. */
      input?: number | string;
      /** Dollars for a million output tokens. */
      output?: number | string;
      /** Dollars for a million tokens read from the prompt cache. Default: as input. */
      cacheRead?: number | string;
      /** Dollars for a million tokens written to the prompt cache. Default: as input. */
      cacheWrite?: number | string;
    }
  >;
  /** Job providers by name: the path of a module whose default export is the provider. */
  jobProviders?: Record<string, string>;
}
