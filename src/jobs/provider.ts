import type { JobState } from "../core/events/jobs.js";
import type {
  AgentDefinition,
  Command,
  Environment,
  JobWork,
  RecoveryPolicy,
  TaskSpec,
} from "../core/team.js";

export type { JobState };

type Reply<T> = T | Promise<T>;

export interface JobRequest {
  /** Unique to one attempt, and the same across restarts. Store this id with the job, so that `find` can look it up. */
  requestId: string;
  runId: string;
  taskId: string;
  prompt: string | null;
  /** The SHA-256 of the prompt in hex. No prompt counts as an empty one. */
  promptDigest: string;
  run: Command | null;
  /** The results of the tasks that this one needs, by their ids. They are not in the prompt. */
  results: Record<string, string>;
  cwd: string;
  /** The team file's folder. */
  baseDir: string;
  options: Record<string, unknown>;
  /** The task's `agent` and its settings, for a provider that runs agents elsewhere. */
  agent: JobWork["agent"];
  /** The team's definitions of the agents that `agent` names. */
  agents: Record<string, AgentDefinition>;
  /** The variables that the team gives the task. The caller's own environment is not included. */
  env: Environment;
  timeoutMs: number | null;
  worktree: TaskSpec["worktree"];
  /** True if a follow-up sets its own `cwd`, instead of inheriting the folder of the task that it follows. */
  ownCwd: boolean;
  /** `approvalMode` is the mode that applies to the task, or null if nobody has chosen a mode. */
  settings: Pick<
    TaskSpec,
    | "visible"
    | "tty"
    | "keepChildren"
    | "rerun"
    | "onSurfaceLoss"
    | "approvalMode"
    | "retries"
    | "shell"
    | "graceMs"
    | "result"
  >;
  /** The team's policy, for a provider that recovers from API errors and holds calls elsewhere. */
  policy?: {
    recovery: RecoveryPolicy;
    expireAfterMs: number;
    rules?: { allow: string[]; deny: string[] };
    unattended?: boolean;
  };
}

export interface JobHandle {
  jobId: string;
  state: JobState;
  url?: string | undefined;
  /** Further links by name, such as a pull request's. */
  links?: Record<string, string> | undefined;
  /** Progress, shown as the task's note. */
  note?: string | undefined;
  /** Set for as long as a live job waits for a person. `remedy` says what they should do, and where. */
  waiting?: { message: string; remedy?: string | null | undefined } | null | undefined;
  /** Why the job is `failed`, `stopped` or `blocked`. */
  message?: string | undefined;
  exitCode?: number | undefined;
  /** The end of the job's output so far. `offset` is how many characters came before `text`. */
  log?: { offset: number; text: string } | undefined;
}

export interface JobResult extends JobHandle {
  output?: string | undefined;
}

/** The fields that paneward reads from an error that `start` or `followUp` throws. */
export interface StartError extends Error {
  /** True if a job may have started, and false if it is certain that none has. If this is unset, `code` decides. */
  inDoubt?: boolean;
  /** Any code counts as a certain refusal, except a code such as `timeout` or `504` that means no clear answer came. */
  code?: string;
  remedy?: string;
  /** With the code `capacity`: the job that is in the way. */
  blockingJobId?: string;
}

/** Runs tasks somewhere else. */
export interface JobProvider {
  /** May throw a `StartError`, which says whether a job may have started despite the error. */
  start(request: JobRequest): Reply<JobHandle>;
  status(jobId: string): Reply<JobHandle>;
  /** Called in place of `status` by a runner that did not start the job. This method must not start anything. */
  reattach(jobId: string): Reply<JobHandle>;
  result(jobId: string): Reply<JobResult>;
  followUp?(request: JobRequest & { parentJobId: string }): Reply<JobHandle>;
  /**
   * Looks up the job of a start whose reply was lost. Null or undefined means that the request started no job, and
   * never will. A provider that forgets old jobs must throw if the request is old enough to have been forgotten.
   */
  find?(requestId: string, request: { sentAtMs: number }): Reply<JobHandle | undefined | null>;
  /** Returns once the job is sure to stop, and throws otherwise. */
  cancel?(jobId: string): Reply<unknown>;
}

export interface BuiltInProvider extends JobProvider {
  close(): Promise<void>;
}

/** The module of a provider that comes with paneward. One provider is made for each set of `job.options`. */
export interface BuiltInModule {
  default(options: Record<string, unknown>, env: Environment): BuiltInProvider;
}
