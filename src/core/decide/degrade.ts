import { attemptEvent, runEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { isRevoked, remainsOf } from "../stage.js";
import type { Attempt, LossCause, RunState, Task } from "../state.js";
import { type Decision, nothing, record } from "./decision.js";

const SPAWN_FAILURES_BEFORE_LOCKOUT = 3;

export function lossCounts({ surface }: RunState): { pane: number; mux: number } {
  return { pane: surface.panesLost, mux: surface.deadServers.length };
}

export function lockOut(state: RunState): Decision {
  if (state.surface.lockout) return nothing;
  const { pane, mux } = lossCounts(state);
  if (pane + mux >= state.policy.lockoutAfter)
    return record(runEvent("surface.locked_out", { cause: "degrade" }));
  if (state.surface.spawnFailures < SPAWN_FAILURES_BEFORE_LOCKOUT) return nothing;
  return record(runEvent("surface.locked_out", { cause: "spawn-fail" }));
}

/** The events for a lost pane, once the classify window has closed and the provider has named the cause. */
export function onPaneLost(attempt: Attempt, cause: LossCause): Draft[] {
  if (!attempt.hangUp) return [];
  const degraded = attemptEvent(attempt, "surface.degraded", { cause, paneId: attempt.pane?.id ?? null });
  if (attempt.hangUp.continues || isRevoked(attempt)) return [degraded];
  return [degraded, attemptEvent(attempt, "token.revoked", {})];
}

export function panesInUse(state: RunState): number {
  let panes = 0;
  for (const { attempts } of state.index.active) {
    const attempt = attempts.at(-1);
    if (attempt?.wantsPane && !remainsOf(attempt)) panes++;
  }
  return panes;
}

/** Whether a task's next attempt gets a pane or runs headless. `panes` is the number of panes in use. */
export function placement(
  state: RunState,
  task: Pick<Task, "headlessOnly"> & { plan: { visible: boolean } },
  panes: number,
): { wantsPane: boolean; headlessReason?: string } {
  const headless = (headlessReason: string) => ({ wantsPane: false, headlessReason });
  if (state.surface.provider === null || !task.plan.visible) return { wantsPane: false };
  if (task.headlessOnly) return headless("its pane was lost");
  if (state.surface.lockout) return headless("the surface is locked out");
  if (panes >= state.policy.maxPanes)
    return headless(`all panes are in use (maxPanes is ${state.policy.maxPanes})`);
  return { wantsPane: true };
}
