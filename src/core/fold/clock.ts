import type { EventData } from "../events/index.js";
import type { RunScope } from "./folder.js";

/**
 * After a jump of the wall clock, shifts every time that the run still waits on, so that each wait keeps its length.
 */
export function followClock({ state }: RunScope, { byMs, count }: EventData<"clock.jumped">): void {
  if (count <= state.counters.jumps) return;
  state.counters.jumps = count;
  for (const task of state.index.unfinished) {
    const attempt = task.attempts.at(-1);
    if (attempt && task.phase === "active") attempt.startedAtMs += byMs;
    if (task.next?.dueAtMs) task.next.dueAtMs += byMs;
    for (const call of task.calls) if (call.status === "pending") call.expiresAtMs += byMs;
  }
  for (const { cooldown, stagger, errors } of state.accounts.values()) {
    for (const error of errors) error.atMs += byMs;
    stagger.lastStartMs += byMs;
    if (cooldown)
      Object.assign(cooldown, { sinceMs: cooldown.sinceMs + byMs, untilMs: cooldown.untilMs + byMs });
  }
}
