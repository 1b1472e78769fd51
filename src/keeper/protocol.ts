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
 * Raised when a message changes, so that a newer runner can tell that it has met an older keeper. A new call or
 * an optional field is no change: an older keeper refuses the one and ignores the other.
 */
export const PROTOCOL = 1;

export interface WorkerSpec extends AttemptKey {
  argv: string[];
  cwd: string;
  /** The keeper adds the token, and in a pane the terminal's type. */
  env: Environment;
  marker: string;
  /** Give it a pty even without a pane. */
  tty: boolean;
  stdinFile: string | null;
  /** Gets a copy of its stdout. */
  stdoutFile: string | null;
  timeoutMs: number | null;
  onSurfaceLoss: LossPolicy;
  classifyWindowMs: number;
  /** From SIGTERM to SIGKILL, where the task has chosen that. */
  graceMs?: number | undefined;
  keepChildren: boolean;
  /** An agent's exit is no completion: the runner judges what it left. */
  isAgent: boolean;
  /** It must not be repeated unasked, so its start is flushed to disk first. */
  once: boolean;
}

export interface StepSpec extends Pick<WorkerSpec, "argv" | "cwd" | "env" | "timeoutMs"> {
  /** Where the process may leave a `Problem`, as JSON, to say why it has failed. */
  problemFile: string;
}

export type { ViewRecord };

export interface KeeperCalls {
  /** The runner's first call. The keeper holds on to the first environment that it is given. */
  hello: {
    params: { env: Environment };
    reply: { protocol: number; env: Environment; views: ViewRecord[]; diskFull?: Problem | undefined };
  };
  /** Answers when the view has connected. One that comes after the deadline is turned away. */
  "expect-view": { params: { viewId: string; deadlineMs: number }; reply: { connected: boolean } };
  /** With `linger`, the view keeps its screen until a key is pressed. */
  "drop-view": { params: { viewId: string; linger: boolean }; reply: object };
  "last-key": { params: { viewId: string }; reply: { agoMs: number | null } };
  /** Takes a lock for an attempt that is about to start, and holds it until the attempt has ended. */
  claim: { params: AttemptKey & { lockFile: string }; reply: { claimed: boolean } };
  /** Does nothing for an attempt that it has seen. Nothing is started if the view has gone. */
  start: { params: { spec: WorkerSpec; view: ViewRecord | null }; reply: { viewGone: boolean } };
  show: { params: AttemptKey & { view: ViewRecord }; reply: { viewGone: boolean } };
  /** For an attempt that it does not know, it ends whatever an earlier keeper left. */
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
  /** Starts a step once. For one that is on record as started and that it does not know, it ends what is left. */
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
  /** What to send if this connection ends, and no runner comes within `delayMs`. */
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
