import type { Attempt } from "../../core/state.js";
import type { Environment } from "../../core/team.js";
import { withDeadline } from "../../os/timer.js";
import { detectMultiplexer } from "../../surface/detect.js";
import { Surfaces } from "../../surface/surfaces.js";

const FOCUS_DEADLINE_MS = 2000;

/** Brings an attempt's pane to the front of the multiplexer that this terminal is in. Gives whether it did. */
export async function focusPane({ pane }: Attempt, env: Environment): Promise<boolean> {
  const inside = detectMultiplexer(env, process.pid).kind;
  if (!pane || !inside) return false;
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
