import type { Attempt } from "../../core/state.js";
import type { Environment } from "../../core/team.js";
import { withDeadline } from "../../process/timer.js";
import { detectMultiplexer } from "../../surface/detect.js";
import { herdrSocketPath } from "../../surface/herdr/socket-path.js";
import { Surfaces } from "../../surface/surfaces.js";

const FOCUS_DEADLINE_MS = 2000;

/** Brings an attempt's pane to the front, if this terminal is in the multiplexer that has it. Gives whether it did. */
export async function focusPane(
  { pane, surface, hangUp, carriedOn }: Attempt,
  env: Environment,
): Promise<boolean> {
  const inside = detectMultiplexer(env, process.pid).kind;
  if (!pane || hangUp || carriedOn || inside !== surface) return false;
  // TMUX is "SOCKET,PID,SESSION". A pane on another server, or in a session of the run's own, would stay unseen.
  if (inside === "tmux" && (pane.attachCommand || !env.TMUX?.startsWith(`${pane.data?.socket},`)))
    return false;
  if (inside === "herdr" && pane.data?.socket !== herdrSocketPath(env)) return false;
  const surfaces = new Surfaces(inside, { inside, env });
  try {
    await withDeadline(inside, FOCUS_DEADLINE_MS, (signal) => surfaces.current?.focus?.(pane, { signal }));
    return true;
  } catch {
    // The caller attaches instead, which needs no multiplexer.
    return false;
  } finally {
    surfaces.dispose();
  }
}
