import type { AgentFailure, AgentSignal } from "../core/agent-signals.js";
import type { Attendance } from "../core/attendance.js";
import type { AgentDefinition, AgentWork, Environment, Price } from "../core/team.js";
import type { Usage } from "../core/usage.js";

export interface AgentSession {
  sessionId: string;
  recordFile: string | null;
}

/** One attempt of an agent's task. A later runner builds the same value again from the run's folder. */
export interface AgentAttempt {
  /** The agent's name in the team. */
  name: string;
  definition: AgentDefinition;
  work: AgentWork;
  /** True where the agent's own UI runs. */
  interactive: boolean;
  /** Set when the agent's UI is open for a person to use. */
  attended: Attendance | null;
  cwd: string;
  /** The worker's whole environment but for its token, with the definition's `env` applied. */
  env: Environment;
  /** The argv that runs this paneward, for hooks and the MCP server. */
  paneward: string[];
  runDir: string;
  /** The task's folder, which is kept across its attempts. */
  taskDir: string;
  /** This attempt's own folder, which exists. */
  attemptDir: string;
  /** The attempt's log, and the file that gets its stdout when the launch asks for that. */
  logFile: string;
  stdoutFile: string;
  /** The conversation to continue, or null to start one. */
  session: AgentSession | null;
  /** The text to send when starting afresh, and when `session` can be continued. */
  prompts: { fresh: string; resumed: string };
  /** How long a hook must be allowed to wait for a person. */
  hookTimeoutMs: number;
  /**
   * False in a run that never waits out a rate or usage limit. The agent's own retries must not wait one out either.
   */
  mayRetry: boolean;
  /** Whether the agent's hooks must count its usage, and ask before it goes on. They count at the team's `prices`. */
  hasBudget: boolean;
  prices: Record<string, Price> | undefined;
  /** True in a run with deny rules, which has to see each tool call before it runs. */
  screens: boolean;
}

export interface AgentLaunch {
  argv: string[];
  env: Environment;
  stdinFile: string | null;
  /** Whether stdout is copied to `stdoutFile` as well as to the log. Stdout is then a pipe, even in a pane. */
  captureStdout: boolean;
  /** The file that holds the prompt as it is sent. */
  promptFile: string;
  /** False when there was no session to continue, or it had never been saved. */
  resumed: boolean;
  /** The session, where it is known before the agent starts. */
  session: AgentSession | null;
}

/** What the journal knows of an attempt's agent, for a runner that joins late. */
export interface AgentProgress {
  session: AgentSession | null;
  /** The final text of the last turn, when a turn's end was the last thing heard from the agent. */
  finalText: string | null;
  /** For an attended agent: the last answer of any of the task's turns. */
  lastAnswer?: string | null;
}

export interface AgentVerdict {
  /** Null means success. */
  failure: AgentFailure | null;
  result: string | null;
  usage: Usage | null;
  session: AgentSession | null;
}

/** All that the runner needs of agents. There is one per run. */
export interface AgentHost {
  /** Whether the agent is installed and passes a preflight begun since `sinceMs`. It makes no model call. */
  check(attempt: AgentAttempt, sinceMs?: number): Promise<AgentFailure | null>;
  /** Writes the attempt's files, and says how to start it. It may be called again for the same attempt. */
  launch(attempt: AgentAttempt): Promise<AgentLaunch>;
  /** Follows the live agent's own records for what no hook reports, until `signal` is aborted. */
  observe(
    attempt: AgentAttempt,
    progress: () => AgentProgress,
    report: (signal: AgentSignal) => void,
    signal: AbortSignal,
  ): void;
  /** Reads what an attempt left, once its processes are gone. For a stopped attempt, only usage and session count. */
  conclude(
    attempt: AgentAttempt,
    progress: AgentProgress,
    exit: { exitCode: number | null; signal: string | null },
  ): Promise<AgentVerdict>;
}
