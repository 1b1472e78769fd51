import type { Environment } from "../core/team.js";
import { systemTable } from "../os/identity.js";
import type { ProcessInfo } from "../os/table.js";
import { isInsideHerdr } from "./herdr/socket-path.js";
import { tmuxCallerOf } from "./tmux/caller.js";

type Kind = "tmux" | "herdr";

export interface Detection {
  kind: Kind | null;
  /** A sentence that says how it was decided. */
  reason: string;
}

/** The multiplexer that process `pid` is in, given its environment. Of two nested ones, the inner. */
export function detectMultiplexer(env: Environment, pid: number): Detection {
  const inHerdr = isInsideHerdr(env);
  if (env.TMUX && inHerdr) return innerMultiplexer(env, pid, systemTable().all());
  if (env.TMUX) return { kind: "tmux", reason: "TMUX is set, so this is a tmux pane." };
  if (inHerdr) return { kind: "herdr", reason: "HERDR_ENV is set, so this is a herdr pane." };
  return { kind: null, reason: "The environment names neither a tmux pane nor a herdr pane." };
}

/** Each leaks its variables into the other, so they cannot say which is inside. */
export function innerMultiplexer(env: Environment, pid: number, processes: ProcessInfo[]): Detection {
  const byPid = new Map(processes.map((row) => [row.pid, row]));
  const tmuxPid = Number(tmuxCallerOf(env)?.serverPid);
  const inner = (kind: Kind, clue: string): Detection => ({
    kind,
    reason: `tmux and herdr are nested, and ${kind} is the inner one: ${clue}.`,
  });

  const ancestors = new Set<ProcessInfo>();
  for (let row = byPid.get(pid); row && !ancestors.has(row); row = byPid.get(row.parent)) {
    if (row.pid === tmuxPid) return inner("tmux", "its server is the nearer ancestor");
    if (row.pid !== pid && row.name.startsWith("herdr"))
      return inner("herdr", "its server is the nearer ancestor");
    ancestors.add(row);
  }

  // No server is an ancestor of an orphaned background job, or of a pane after herdr's live hand-off.
  // Processes on one terminal all name the same foreground group.
  const terminal = [...ancestors].findLast((row) => row.foregroundGroup)?.foregroundGroup;
  if (terminal) {
    return processes.some((row) => row.parent === tmuxPid && row.foregroundGroup === terminal)
      ? inner("tmux", "this terminal is one of its panes")
      : inner("herdr", "this terminal is not a tmux pane");
  }
  return /^(tmux|screen)/.test(env.TERM ?? "")
    ? inner("tmux", "it was the last to set TERM")
    : inner("herdr", "it was the last to set TERM");
}
