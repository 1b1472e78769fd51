import type { Attempt } from "../../core/state.js";
import type { Environment } from "../../core/team.js";
import { detectMultiplexer } from "../../surface/detect.js";
import { herdrSocketPath } from "../../surface/herdr/socket-path.js";
import { tmuxCallerOf } from "../../surface/tmux/caller.js";

/** Gives a function that tells whether this terminal would show an attempt's pane, were it brought to the front. */
export function reachFrom(env: Environment): (attempt: Attempt) => boolean {
  const inside = detectMultiplexer(env, process.pid).kind;
  return ({ pane, surface, hangUp, carriedOn }) => {
    if (!pane || hangUp || carriedOn || inside !== surface) return false;
    if (inside === "herdr") return pane.data?.socket === herdrSocketPath(env);
    // A pane on another server, or in a session of the run's own, would stay unseen.
    return !pane.attachCommand && pane.data?.socket === tmuxCallerOf(env)?.socket;
  };
}
