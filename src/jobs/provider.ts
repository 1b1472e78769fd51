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
  /** The same for one attempt across restarts, and for no other. Store it with the job, for `find`. */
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
  /** The team's definitions of those agents. */
  agents: Record<string, AgentDefinition>;
  /** The variables that the team gives the task. The caller's own are not among them. */
  env: Environment;
  timeoutMs: number | null;
  worktree: TaskSpec["worktree"];
  /** A follow-up's `cwd` is its own choice, and not just where the task that it follows began. */
  ownCwd: boolean;
  /** `approvalMode` is the one that holds for the task, or null where nobody has chosen one. */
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
  /** The team's, for a provider that recovers from API errors and holds calls elsewhere. */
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

/** What is read of an error that `start` or `followUp` throws. */
export interface StartError extends Error {
  /** True if a job may have started, and false if it is certain that none has. Left out, `code` decides. */
  inDoubt?: boolean;
  /** A certain refusal, unless it means that no clear answer came, as `timeout` and `504` do. */
  code?: string;
  remedy?: string;
  /** With the code `capacity`: the job that is in the way. */
  blockingJobId?: string;
}

/** Runs tasks somewhere else. */
export interface JobProvider {
  /** It may throw a `StartError`, which says whether a job may have started all the same. */
  start(request: JobRequest): Reply<JobHandle>;
  status(jobId: string): Reply<JobHandle>;
  /** Called in place of `status` by a runner that did not start the job. It must start nothing. */
  reattach(jobId: string): Reply<JobHandle>;
  result(jobId: string): Reply<JobResult>;
  followUp?(request: JobRequest & { parentJobId: string }): Reply<JobHandle>;
  /**
   * Settles a start whose reply was lost. Nothing means that the request started no job, and never will. A
   * provider that forgets old jobs must throw for a request that is as old.
   */
  find?(requestId: string, request: { sentAtMs: number }): Reply<JobHandle | undefined | null>;
  /** Returns once the job is sure to stop, and throws otherwise. */
  cancel?(jobId: string): Reply<unknown>;
}

export interface BuiltInProvider extends JobProvider {
  close(): Promise<void>;
}

/** A provider that comes with paneward. It is made once for each set of `job.options`. */
export interface BuiltInModule {
  default(options: Record<string, unknown>, env: Environment): BuiltInProvider;
}
