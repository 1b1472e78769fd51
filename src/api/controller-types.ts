import type { Problem } from "../core/errors.js";
import type { AttemptOutcome, AttemptStatus, Lockout } from "../core/report/types.js";
import type { TaskInput, TeamInput } from "../team/input.js";
import type { CallerOptions, DriveOptions } from "./options.js";
import type { Run } from "./run.js";

type SurfaceSettings = Pick<
  TeamInput,
  "name" | "maxPanes" | "classifyWindow" | "lockoutAfter" | "layout" | "keepFailedPanes"
>;

export interface ControllerOptions extends CallerOptions, Pick<DriveOptions, "surface">, SurfaceSettings {
  runId?: string | undefined;
  /** Carry on from an earlier controller. Its run keeps its id, its folder and its settings. */
  snapshot?: ControllerSnapshot | undefined;
}

/** A worker, with the keys of a command task that do not concern scheduling. */
export interface WorkerInput
  extends Pick<TaskInput, "cwd" | "env" | "timeout" | "visible" | "tty" | "keepChildren" | "onSurfaceLoss"> {
  id: string;
  /** A string runs in `sh -c`; a list is an argv. */
  run: string | string[];
}

/** How an attempt ended. The attempt's processes are gone by the time the caller gets this. */
export interface WorkerOutcome
  extends Pick<AttemptStatus, "attempt" | "surface" | "exitCode" | "signal" | "headlessReason" | "lostTo"> {
  id: string;
  outcome: AttemptOutcome;
  /** What the worker gave to `paneward done`. */
  result: string | null;
  /** Why the attempt did not succeed. */
  error: Problem | null;
}

/** A lost attempt, which the caller may spawn again. */
export interface DegradedAttempt {
  id: string;
  attempt: number;
  cause: NonNullable<AttemptStatus["lostTo"]>;
  /** Markdown: the cause, the worker's notes and its last output. */
  resumeNote: string;
  /** The attempt's scratch folder. The next attempt gets the same folder. */
  scratch: string;
}

/** Plain JSON, to be stored and handed back as it is. Everything else is in the run's journal. */
export interface ControllerSnapshot {
  format: 1;
  runDir: string;
  /** For each worker, the last attempt whose outcome the caller has been given. */
  told: [id: string, attempt: number][];
  /** For each worker, the last attempt that `drainDegraded` has returned. */
  drained: [id: string, attempt: number][];
}

/** Runs workers in panes or headless for a caller that does its own scheduling. */
export interface SurfaceController {
  /** The run that holds the workers, for their events, logs and status. */
  readonly run: Run;
  /**
   * Starts a worker, and returns its outcome. For an id that was spawned before, the last attempt decides. A live
   * attempt is waited for. A success, or an outcome that the caller has not been given yet, is returned as it is.
   * Otherwise the next attempt starts.
   */
  spawn(worker: WorkerInput): Promise<WorkerOutcome>;
  /** How many panes live workers have, or are being given. */
  livePanes(): number;
  /** Whether a visible worker, or the next attempt of worker `id`, would be given a pane at this moment. */
  wouldTryPane(id?: string): boolean;
  lockout(): Lockout | null;
  /** Returns the lost attempts that no earlier call has returned, and whose workers have not been spawned again. */
  drainDegraded(): DegradedAttempt[];
  snapshot(): ControllerSnapshot;
  /** Cancels the live workers, closes the panes and ends the run. */
  close(): Promise<void>;
  /** Lets go of the run while its workers keep running. A new controller can take them over from a snapshot. */
  leave(): Promise<void>;
}
