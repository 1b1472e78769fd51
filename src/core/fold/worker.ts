import type { EventData } from "../events/index.js";
import type { workerEvents } from "../events/worker.js";
import { isHeard } from "../select.js";
import type { Attempt } from "../state.js";
import { noteApiError } from "./agents.js";
import { type AttemptScope, type Folders, payload } from "./folder.js";

const NOTES_KEPT = 20;

type Exit = Pick<EventData<"worker.ended">, "exitCode" | "signal" | "interrupted">;

function exitOf({ exitCode, signal, interrupted }: Exit): Attempt["exit"] {
  return { exitCode, signal: signal ? String(signal) : null, interrupted: interrupted ?? false };
}

function complete(scope: AttemptScope, data: EventData<"worker.completed">): void {
  const { attempt } = scope;
  if (attempt.outcome !== null || attempt.revoked) return;
  attempt.exit = exitOf(data);
  attempt.failure = data.error ?? null;
  attempt.outcome = data.exitCode === 0 && !data.signal && !data.error ? "succeeded" : "failed";
  if (typeof data.result === "string") attempt.result = payload(data.result, data.resultFile);
  // Completing inside the classify window means that nothing degrades.
  if (!attempt.hangUp?.continues) attempt.hangUp = null;
  noteApiError(scope);
}

function stopWith(attempt: Attempt, outcome: "timed_out" | "cancelled" | "lost"): boolean {
  if (attempt.outcome !== null) return false;
  attempt.outcome = outcome;
  if (!attempt.hangUp?.continues) attempt.hangUp = null;
  return true;
}

function goHeadless(attempt: Attempt, headlessReason: string): void {
  Object.assign(attempt, { wantsPane: false, surface: "headless", pane: null, headlessReason });
}

export const workerFolders: Folders<keyof typeof workerEvents, AttemptScope> = {
  "token.issued": ({ attempt }, { tokenHash }) => {
    attempt.tokenHash ??= tokenHash;
  },
  "token.revoked": ({ attempt }) => {
    attempt.revoked = true;
  },
  "worker.started": ({ attempt, state }, { surface, ...identity }) => {
    if (attempt.process) return;
    attempt.process = identity;
    // Should the token's record be damaged, this still proves that the worker ran.
    attempt.tokenHash ??= "";
    if (surface !== "headless" || !attempt.wantsPane) return;
    goHeadless(attempt, state.surface.lockout ? "the surface is locked out" : "the run has no surface");
  },
  "worker.noted": ({ task, attempt }, { text }) => {
    if (isHeard(attempt)) task.notes = [...task.notes, text].slice(-NOTES_KEPT);
  },
  "worker.completed": complete,
  "worker.blocked": ({ attempt }, { block }) => {
    if (attempt.endedAtMs === null) attempt.block = block;
  },
  "worker.timed_out": ({ attempt }) => void stopWith(attempt, "timed_out"),
  "worker.cancelled": ({ attempt }) => void stopWith(attempt, "cancelled"),
  "worker.lost": ({ attempt }, { cause }) => {
    if (stopWith(attempt, "lost")) attempt.lostTo = cause;
  },
  "worker.ended": (scope, data) => {
    const { attempt, task } = scope;
    if (attempt.endedAtMs !== null) return;
    attempt.endedAtMs = scope.atMs;
    attempt.warning = data.warning ?? null;
    attempt.survived = data.survived ?? false;
    attempt.leftovers = data.leftovers ?? [];
    attempt.block = null;
    if (!data.exited) return;
    attempt.exit ??= exitOf(data);
    // The exit is on record twice, so one damaged line cannot make a finished command run again.
    if (task.plan.kind === "command") complete(scope, data);
  },
  "worker.collected": ({ attempt, task }, { usage, session, worktree }) => {
    attempt.collected = true;
    task.worktree = worktree ?? task.worktree;
    if (!attempt.agent) return;
    attempt.agent.usage = usage ?? attempt.agent.usage;
    attempt.agent.session = session ?? attempt.agent.session;
  },
  "surface.spawned": ({ attempt, state }, { provider, pane, reused }) => {
    if (!attempt.wantsPane) return;
    Object.assign(attempt, { surface: provider, pane, headlessReason: null });
    if (!reused) state.surface.spawnFailures = 0;
    state.surface.attachCommand = pane.attachCommand ?? null;
  },
  "surface.spawn_failed": ({ attempt, state }, { reason }) => {
    if (!attempt.wantsPane) return;
    goHeadless(attempt, `no pane could be opened: ${reason}`);
    state.surface.spawnFailures++;
  },
  "surface.hung_up": ({ attempt, atMs }, { continues }) => {
    if (attempt.outcome === null && attempt.pane) attempt.hangUp ??= { atMs, continues };
  },
  "surface.degraded": ({ attempt, state: { surface } }, { cause }) => {
    const { hangUp, pane } = attempt;
    if (!hangUp) return;
    attempt.hangUp = null;
    if (cause !== "mux-dead" || !pane) surface.panesLost++;
    else if (!surface.deadServers.includes(pane.server)) surface.deadServers.push(pane.server);
    if (hangUp.continues) {
      attempt.carriedOn = true;
      goHeadless(attempt, `its pane was lost (${cause}), and it carried on`);
    } else if (stopWith(attempt, "lost")) {
      attempt.lostTo = cause;
    }
  },
};
