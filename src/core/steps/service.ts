import { combine, type Decision, nothing, record } from "../decide/decision.js";
import { attemptEvent } from "../events/draft.js";
import type { StepEnding } from "../fold/steps.js";
import { commandFor } from "../quote.js";
import { isNeeded, isUp } from "../services.js";
import { processStep } from "./process-step.js";
import { isToStop, type Step, type StepScope } from "./step.js";
import { sweep } from "./sweep.js";
import { worker } from "./worker.js";

function neverReady({ state, task, attempt }: StepScope, { outcome, error }: StepEnding): Decision {
  const message =
    outcome === "timed_out"
      ? "The service was not ready in time: its ready command kept failing."
      : `Its ready command could not be run (${outcome}). ${error?.message ?? ""}`.trim();
  const failure = { code: "not_ready", message, remedy: commandFor(state, "logs", task.plan.id) };
  return record(attemptEvent(attempt, "worker.completed", { exitCode: null, error: failure }));
}

/** Runs the `ready` command over and over, until it succeeds. */
const probe = processStep({
  name: "ready",
  isPartOf: ({ service }) => service === true,
  isDue: ({ stage, hangUp }) => stage.is === "running" && !stage.orphaned && (hangUp?.continues ?? true),
  takesTurns: false,
  onFailure: neverReady,
});

function tend(scope: StepScope): Decision | null {
  const { state, task, attempt } = scope;
  const work = worker.tend(scope);
  if (work?.events.length) return work;
  const probing = probe.tend(scope);
  if (probing) return combine([probing, work ?? nothing]);
  if (!work) return attempt.tokenHash === null ? null : sweep(scope);
  if (isToStop(state, task) || !isUp({ ...task, serving: true })) return work;
  if (!task.serving) return record(attemptEvent(attempt, "service.ready", {}));
  return isNeeded(state, task) ? work : record(attemptEvent(attempt, "service.released", {}));
}

/** A service's work: its worker, the wait for it to be ready, and its end once no task needs it. */
export const service: Step = { isPartOf: probe.isPartOf, tend };
