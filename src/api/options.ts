import type { JobProvider } from "../jobs/provider.js";
import type { SurfaceProvider } from "../surface/provider.js";
import type { SurfaceChoice } from "../surface/registry.js";
import type { TeamInput } from "../team/input.js";

/** Who is calling, and from where. */
export interface CallerOptions {
  /** The default is this process's folder. */
  cwd?: string | undefined;
  /** The variables that workers inherit. They also show the caller's multiplexer. The default is `process.env`. */
  env?: Record<string, string | undefined> | undefined;
  /** Where runs are stored. The default is `PANEWARD_STATE_DIR`, else `.paneward`. */
  stateDir?: string | undefined;
}

/** How a run is driven. */
export interface DriveOptions {
  /** Overrides the team's `surface`. A provider of your own works only if the runner is in this process. */
  surface?: SurfaceChoice | SurfaceProvider | undefined;
  /**
   * Job providers by name, in addition to the team's. They work only if the runner is in this process, which also
   * applies to `resume`.
   */
  jobProviders?: Record<string, JobProvider> | undefined;
  /** Drive the run from a process of its own, which outlives this one. The default is false. */
  detached?: boolean | undefined;
  /** Until the run ends, deny what would wait for a person. */
  unattended?: boolean | undefined;
  /** Aborting this signal cancels the run. */
  signal?: AbortSignal | undefined;
}

export interface StartOptions extends CallerOptions, DriveOptions {
  /** The team as an object, whose paths are relative to `cwd`. */
  team?: TeamInput | undefined;
  /** The path of a team file. If neither `team` nor `file` is given, `team.yaml` is read. */
  file?: string | undefined;
  runId?: string | undefined;
  concurrency?: number | undefined;
  /** Run only these tasks and what they need. */
  only?: string[] | undefined;
  /** Keep the successes of an earlier run's unchanged tasks. Give the run's id, or `true` for the team's latest run. */
  reuse?: string | boolean | undefined;
  /** Keep the run going when it has no tasks left, until `seal()` is called. */
  keepOpen?: boolean | undefined;
  /** Start although an interrupted run of this team has live workers. */
  anyway?: boolean | undefined;
}

export interface ListOptions extends CallerOptions {
  /** The runs of every project of this user, with those that need a person first. */
  all?: boolean | undefined;
}

export interface OpenOptions extends CallerOptions {
  /** The default is a worker's own run, else the latest. */
  runId?: string | undefined;
  /** Without `runId`: open the latest run that has this task. */
  taskId?: string | undefined;
  /** Refuse to guess among several live runs. */
  forChange?: boolean | undefined;
  /** Prefer a live run to a later run that has ended. */
  live?: boolean | undefined;
}

export interface MergeOptions {
  /** The branch to land on. Default: the task's `merge.into`, else the branch that its worktree started from. */
  into?: string | undefined;
  /** Land the work as one commit. */
  squash?: boolean | undefined;
  /** The message of the commits that the landing makes. */
  message?: string | undefined;
  /** Also land a task that is stale, or that did not finish its work. Its check must still pass. */
  force?: boolean | undefined;
  /** Aborting this signal stops the landing, unless the branch has already begun to move. */
  signal?: AbortSignal | undefined;
}
