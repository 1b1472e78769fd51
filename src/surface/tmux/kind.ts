import type { Environment } from "../../core/team.js";
import type { SurfaceKind } from "../kind.js";
import { tmuxCallerOf } from "./caller.js";
import { dashboardTitle } from "./dashboard-title.js";

const serverPid = (env: Environment): number => Number(tmuxCallerOf(env)?.serverPid);

export const tmux: SurfaceKind<"tmux"> = {
  name: "tmux",
  variables: /^(TMUX|TMUX_PANE)$/,
  sign: "TMUX",
  isInside: (env) => Boolean(env.TMUX),
  isServer: ({ name, parent, foregroundGroup }) =>
    name === "tmux: server" || (/^tmux:?$/.test(name) && parent === 1 && foregroundGroup === null),
  isCallersServer: ({ pid }, env) => pid === serverPid(env),
  ownsTerminal: (group, processes, env) =>
    processes.some((row) => row.foregroundGroup === group && row.parent === serverPid(env)),
  term: /^(tmux|screen)/,
  termProgram: "tmux",
  // A pane on another server, or in a session of the run's own, would stay unseen.
  reaches: (pane, env) => !pane.attachCommand && pane.data?.socket === tmuxCallerOf(env)?.socket,
  dashboardTitle,
};
