import type { Run as RunClass } from "./api/run.js";

export { createSurfaceController } from "./api/controller.js";
export type * from "./api/controller-types.js";
export type { DroppedWorktree } from "./api/drop.js";
export type { MergedTask } from "./api/merge.js";
export { listRuns, openRun, type RunSummary } from "./api/open-run.js";
export type {
  CallerOptions,
  DriveOptions,
  ListOptions,
  MergeOptions,
  OpenOptions,
  StartOptions,
} from "./api/options.js";
export { probeCompletion } from "./api/probe.js";
export type { CallDecision, TaskResult } from "./api/run.js";
export { startRun } from "./api/start-run.js";
export type { EventOptions, LogOptions } from "./api/streams.js";
export type { TaskDiff } from "./api/task-diff.js";
export { PanewardError, type Problem } from "./core/errors.js";
export type { EventType, RunEvent } from "./core/events/index.js";
export type * from "./core/report/types.js";
export type { ApprovalMode, ErrorClass } from "./core/team.js";
export type { Usage } from "./core/usage.js";
export type { JobHandle, JobProvider, JobRequest, JobResult, JobState, StartError } from "./jobs/provider.js";
export type { ProbeOptions, ProbeResult } from "./journal/probe.js";
export type {
  CallOptions,
  Pane,
  PaneFate,
  PaneLabel,
  PaneRequest,
  SurfaceProvider,
} from "./surface/provider.js";
export type { SurfaceChoice } from "./surface/registry.js";
export type { AgentInput, TaskInput, TeamInput } from "./team/input.js";
export type { TeamWarning } from "./team/warnings.js";

// An alias, since declarations would show a class that is exported as a type to be a value too.
/** One run, live or ended, from `startRun` or `openRun`. */
export type Run = RunClass;
