import type { Environment, Layout } from "../core/team.js";

/**
 * A pane as its provider knows it. It is stored as JSON, and may be handed to another instance of the
 * provider in another process, so it must hold all that is needed to reach the pane and prove it ours.
 */
export interface Pane {
  /** The multiplexer's own id, as people see it in `status`. */
  id: string;
  /**
   * Identifies the server, and changes when the server restarts. Panes lost with the same `server` count as one loss.
   */
  server: string;
  /** Whatever else the provider needs. No secrets: it goes into the journal. */
  data?: Record<string, string | number>;
  /** A command that brings a person to the pane, when they are not in the multiplexer already. */
  attachCommand?: string;
}

export interface PaneLabel {
  /** The task's id: a user's text, to be shown as text. */
  task: string;
  /** The task's status in a word, such as `running` or `failed`. */
  status: string;
  /** `blocked` means that a person is needed. */
  activity: "working" | "blocked" | "idle";
}

export interface PaneRequest {
  runId: string;
  /** The view. It must be executed as it is, never through a shell. */
  argv: string[];
  label: PaneLabel;
  layout: Layout;
}

/** `unknown` is the answer to a failed or slow probe. `mux-dead` needs proof. */
export type PaneFate = "alive" | "pane-closed" | "mux-dead" | "unknown";

/** Every call has a deadline. When it passes the signal is aborted, and the call is no longer awaited. */
export interface CallOptions {
  signal: AbortSignal;
}

/** Drives one kind of surface. Any method may throw or hang: that costs panes, never work. */
export interface SurfaceProvider {
  readonly name: string;
  /** Opens a pane that runs the view, without taking focus. Calls may overlap. */
  open(request: PaneRequest, options: CallOptions): Promise<Pane>;
  inspect(pane: Pane, options: CallOptions): Promise<PaneFate>;
  /** Closes the pane if it is provably ours. A pane that is gone is no error. */
  close(pane: Pane, options: CallOptions): Promise<void>;
  /** Shows what a pane is doing. Calls for one pane never overlap, and no task waits for one. */
  label?(pane: Pane, label: PaneLabel, options: CallOptions): Promise<void>;
  /** Tells the provider of a live pane that an earlier instance opened, so that new panes can join that pane. */
  adopt?(pane: Pane): void;
  /** Brings the pane to the front. Called only when a person asks for it. */
  focus?(pane: Pane, options: CallOptions): Promise<void>;
  /** Whether a person's keys go to the pane. Such a pane is not given to another task. */
  hasFocus?(pane: Pane, options: CallOptions): Promise<boolean>;
  /** Gets a person's attention in the multiplexer that holds `pane`. */
  notify?(pane: Pane, text: string, options: CallOptions): Promise<void>;
  /** Lets go of connections and timers. */
  dispose?(): void;
}

/** Notes in the run's diagnostics a failure that no caller is waiting to hear of. */
export type Warn = (message: string, error: unknown) => void;

/** Makes a built-in provider for the multiplexer that the caller's environment points at. */
export type ProviderFactory = (callerEnv: Environment, warn: Warn) => SurfaceProvider;
