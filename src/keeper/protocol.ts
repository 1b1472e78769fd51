import type { Problem } from "../core/errors.js";
import type { AttemptKey, Draft, StepKey } from "../core/events/index.js";
import type { Outcome, ProcessIdentity } from "../core/state.js";
import type { Environment, LossPolicy } from "../core/team.js";
import type { Size } from "../os/terminal.js";
import type { ViewRecord } from "../surface/view-record.js";
import type { Notice } from "./notices.js";

// Everything that is sent to the keeper is one JSON object a line. A viewer gets one such line back, and
// from then on bytes for its terminal.

/**
 * Raised when a message changes, so that a newer runner can tell that it has met an older keeper. A new call or a new
 * optional field needs no raise: an older keeper refuses the call, and ignores the field.
 */
export const PROTOCOL = 1;

export interface WorkerSpec extends AttemptKey {
  argv: string[];
  cwd: string;
  /** The keeper adds the token, and in a pane the terminal's type. */
  env: Environment;
  marker: string;
  /** Give the worker a pty even without a pane. */
  tty: boolean;
  stdinFile: string | null;
  /** A file that gets a copy of the worker's stdout. */
  stdoutFile: string | null;
  timeoutMs: number | null;
  onSurfaceLoss: LossPolicy;
  classifyWindowMs: number;
  /** The time from SIGTERM to SIGKILL, if the task has set one. */
  graceMs?: number | undefined;
  keepChildren: boolean;
  /** An agent's exit does not complete its attempt. The runner decides that from what the agent left. */
  isAgent: boolean;
  /** The worker must not run twice unless someone asks, so the record of its start is flushed to disk first. */
  once: boolean;
}

export interface StepSpec extends Pick<WorkerSpec, "argv" | "cwd" | "env" | "timeoutMs"> {
  /** Where the process may leave a `Problem`, as JSON, to say why it has failed. */
  problemFile: string;
  /** The program is paneward's own, so `EXIT_NO_ROOM` has its meaning. */
  isOwn?: boolean;
}

/** A step has failed, and the run's disk has no room even to say why. It is worth another start once there is. */
export const EXIT_NO_ROOM = 75;

export type { ViewRecord };

export interface KeeperCalls {
  /** The runner's first call. The keeper holds on to the first environment that it is given. */
  hello: {
    params: { env: Environment };
    reply: { protocol: number; env: Environment; views: ViewRecord[]; diskFull?: Problem | undefined };
  };
  /** Answers when the view has connected. A view that connects after the deadline is turned away. */
  "expect-view": { params: { viewId: string; deadlineMs: number }; reply: { connected: boolean } };
  /** With `linger`, the view keeps its screen until a key is pressed. */
  "drop-view": { params: { viewId: string; linger: boolean }; reply: object };
  "last-key": { params: { viewId: string }; reply: { agoMs: number | null } };
  /** Takes a lock for an attempt that is about to start, and holds it until the attempt has ended. */
  claim: { params: AttemptKey & { lockFile: string }; reply: { claimed: boolean } };
  /** Starts a worker. Does nothing for an attempt that the keeper has already seen, or if the view has gone. */
  start: { params: { spec: WorkerSpec; view: ViewRecord | null }; reply: { viewGone: boolean } };
  show: { params: AttemptKey & { view: ViewRecord }; reply: { viewGone: boolean } };
  /** Ends a worker. For an attempt that this keeper does not know, it ends whatever an earlier keeper left running. */
  stop: {
    params: AttemptKey & {
      outcome: Outcome;
      keepChildren: boolean;
      marker: string;
      leader: ProcessIdentity | null;
      /** The earlier keeper was seen alive a moment ago. */
      recent: boolean;
      /** Output that a full disk has not taken is dropped, and not waited for. */
      urgent?: boolean;
      graceMs?: number | undefined;
    };
    reply: object;
  };
  /**
   * Starts a step, at most once. If the step is on record as started but this keeper does not know it, the keeper ends
   * what is left of the step.
   */
  step: {
    params: StepKey & {
      marker: string;
      graceMs?: number | undefined;
      order: { spec: StepSpec } | { leader: ProcessIdentity | null; stop: boolean };
    };
    reply: object;
  };
  "set-clock": { params: AttemptKey & { paused: boolean }; reply: object };
  /** The attempt's timeout stands still for as long as the caller stays connected. */
  wait: { params: AttemptKey; reply: object };
  /** Appends events as soon as the disk has room. */
  record: { params: { events: Draft[] }; reply: object };
  /** Answers once the notice has been sent, or has been dropped. */
  notify: { params: Notice; reply: { failure: string | null } };
  /** The notice to send if the runner's connection ends and no new runner connects within `delayMs`. */
  "last-words": { params: { notice: Notice | null; delayMs: number }; reply: object };
  shutdown: { params: object; reply: object };
}

export type KeeperOp = keyof KeeperCalls;
export type KeeperParams<Op extends KeeperOp> = KeeperCalls[Op]["params"];
export type KeeperReply<Op extends KeeperOp> = KeeperCalls[Op]["reply"];

export type { Size };

/** A viewer's first message: a pane's view, or `paneward attach`. */
export type ViewerHello =
  | ({ op: "view"; viewId: string; pid: number; term: string | null } & Size)
  | { op: "attach"; taskId: string; size: Size | null; canReply?: boolean };

export type ViewerMessage = { op: "keys"; base64: string } | ({ op: "size" } & Size);

/** When these are the last bytes that a view gets, it stays until a key is pressed. Terminals ignore them. */
export const LINGER = "\x1b[0;0;0m";
