import type { Environment } from "../core/team.js";
import type { ProcessInfo, ProcessTable } from "../os/table.js";
import type { CallOptions, Pane, ProviderFactory } from "./provider.js";

/**
 * How to recognise a multiplexer without talking to it. The keeper and every command load this, so it must stay small.
 */
export interface SurfaceKind<Name extends string = string> {
  /** As in `surface: NAME`. The surface's folder and the multiplexer's program have this name too. */
  name: Name;
  /** The variables by which the multiplexer tells its panes where they are. Workers do not inherit them. */
  variables: RegExp;
  /** The variable that `doctor` names as the sign of being inside this multiplexer. */
  sign: string;
  isInside(env: Environment): boolean;
  /** Whether a process is a server of this multiplexer. A server that a worker started outlives the worker. */
  isServer(info: ProcessInfo, table: ProcessTable): boolean;
  /** Whether an ancestor of the caller is the server of the caller's pane. */
  isCallersServer(ancestor: ProcessInfo, env: Environment): boolean;
  /** Whether the terminal with this foreground group is a pane of the caller's server, if it can tell. */
  ownsTerminal?(foregroundGroup: number, processes: ProcessInfo[], env: Environment): boolean;
  /** The values of TERM that this multiplexer sets. */
  term?: RegExp;
  /** The TERM_PROGRAM of its panes, which workers do not inherit. */
  termProgram?: string;
  /** Whether a caller inside this multiplexer would see the pane if it were brought to the front. */
  reaches(pane: Pane, env: Environment): boolean;
  /** The title that a run's dashboard gives its terminal, for a provider that looks for it. */
  dashboardTitle?(runId: string): string;
}

/** Something that an earlier run has left behind. */
export interface Leftover {
  kind: string;
  detail: string;
  remedy: string;
}

/** How to talk to a multiplexer. It is loaded on use. */
export interface SurfaceDriver {
  createProvider: ProviderFactory;
  /** How `doctor` checks its program. The default flag is `--version`. */
  program?: { flag?: string; oldest?: string; remedy?: string };
  /** For `doctor`: what runs have left in the multiplexer. With `isInside`, throws if no server answers. */
  examine(env: Environment, options: CallOptions & { isInside: boolean }): Promise<Leftover[]>;
}
