import { checkOf, landOf } from "../checks.js";
import type { EventData } from "../events/index.js";
import type { workerEvents } from "../events/worker.js";
import { serviceDeath } from "../services.js";
import type { Verdict } from "../stage.js";
import { isHeard, isRevoked, remainsOf, verdictOf } from "../stage.js";
import type { Attempt, Outcome } from "../state.js";
import { noteApiError } from "./agents.js";
import { setUsage } from "./budget.js";
import { type AttemptScope, type Folders, payload } from "./folder.js";
import { afterCollecting, afterEnd, afterRevocation, afterStart, afterVerdict } from "./stage.js";

const NOTES_KEPT = 20;

type Exit = Pick<EventData<"worker.ended">, "exitCode" | "signal" | "interrupted">;

function exitOf({ exitCode, signal, interrupted }: Exit): Attempt["exit"] {
  return { exitCode, signal: signal ? String(signal) : null, interrupted: interrupted ?? false };
}

function decide(attempt: Attempt, outcome: Outcome, details: Partial<Verdict> = {}): void {
  if (verdictOf(attempt)) return;
  attempt.stage = afterVerdict(attempt.stage, {
    outcome,
    result: null,
    failure: null,
    lostTo: null,
    ...details,
  });
  // A verdict inside the classify window wins over the lost pane, so the loss is not recorded.
  if (!attempt.hangUp?.continues) attempt.hangUp = null;
}

function complete(scope: AttemptScope, data: EventData<"worker.completed">): void {
  const { attempt } = scope;
  if (verdictOf(attempt) || isRevoked(attempt)) return;
  attempt.exit = exitOf(data);
  const failure = data.error ?? (scope.task.plan.service ? serviceDeath(scope.task, data) : null);
  decide(attempt, data.exitCode === 0 && !data.signal && !failure ? "succeeded" : "failed", {
    failure,
    result: typeof data.result === "string" ? payload(data.result, data.resultFile) : null,
  });
  noteApiError(scope);
}

function goHeadless(attempt: Attempt, headlessReason: string): void {
  Object.assign(attempt, { wantsPane: false, surface: "headless", pane: null, headlessReason });
}

export const workerFolders: Folders<keyof typeof workerEvents, AttemptScope> = {
  "token.issued": ({ attempt }, { tokenHash }) => {
    attempt.tokenHash ??= tokenHash;
    attempt.stage = afterStart(attempt.stage);
  },
  "token.revoked": ({ attempt }) => {
    attempt.stage = afterRevocation(attempt.stage);
  },
  "worker.started": ({ attempt, state }, { surface, ...identity }) => {
    if (attempt.process) return;
    attempt.process = identity;
    // If the `token.issued` line is damaged, this event still proves that the worker ran.
    attempt.tokenHash ??= "";
    attempt.stage = afterStart(attempt.stage);
    if (surface !== "headless" || !attempt.wantsPane) return;
    goHeadless(attempt, state.surface.lockout ? "the surface is locked out" : "the run has no surface");
  },
  "worker.noted": ({ task, attempt }, { text }) => {
    if (isHeard(attempt)) task.notes = [...task.notes, text].slice(-NOTES_KEPT);
  },
  "worker.completed": complete,
  "worker.blocked": ({ attempt }, { block }) => {
    if (!remainsOf(attempt)) attempt.block = block;
  },
  "worker.timed_out": ({ attempt }) => decide(attempt, "timed_out"),
  "worker.cancelled": ({ attempt }) => decide(attempt, "cancelled"),
  "worker.lost": ({ attempt }, { cause }) => decide(attempt, "lost", { lostTo: cause }),
  "worker.ended": (scope, data) => {
    const { attempt, task } = scope;
    if (remainsOf(attempt)) return;
    const { survived, leftovers } = data;
    attempt.stage = afterEnd(attempt.stage, {
      atMs: scope.atMs,
      survived: survived ?? false,
      leftovers: leftovers ?? [],
    });
    attempt.warning = data.warning ?? null;

    attempt.block = null;
    if (!data.exited) return;
    attempt.exit ??= exitOf(data);
    // The exit is also in `worker.completed`. With two records, one damaged line cannot make a command run again.
    if (task.plan.kind === "command") complete(scope, data);
  },
  "worker.collected": (scope, { usage, session, worktree, result, resultFile }) => {
    const { attempt, task } = scope;
    const verdict = verdictOf(attempt);
    if (verdict && typeof result === "string") verdict.result ??= payload(result, resultFile);
    attempt.stage = afterCollecting(attempt.stage);
    task.worktree = worktree ?? task.worktree;
    if (worktree) delete task.discarded;
    for (const run of [checkOf(attempt), landOf(attempt)])
      if (run?.stage.is === "ended") run.collected = true;
    if (!attempt.agent) return;
    if (usage) setUsage(scope, usage);
    attempt.agent.session = session ?? attempt.agent.session;
  },
  "worktree.dropped": ({ task }, { unlanded }) => {
    task.worktree = null;
    if (unlanded) task.discarded = true;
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
    if (!verdictOf(attempt) && attempt.pane) attempt.hangUp ??= { atMs, continues };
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
    } else {
      decide(attempt, "lost", { lostTo: cause });
    }
  },
};
