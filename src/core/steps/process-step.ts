import { type Decision, nothing, perform } from "../decide/decision.js";
import type { TaskPlan } from "../events/task.js";
import type { StepEnding, StepRun } from "../fold/steps.js";
import { keyOf } from "../select.js";
import type { Attempt, RunState, Task } from "../state.js";
import { isToStop, type Step, type StepScope } from "./step.js";

/** The most times that a step is started, if it is cut short each time. */
const MAX_STARTS = 4;

/** A step that is one process tree under the keeper. It must be safe to run again after it was cut short. */
export interface ProcessStep {
  name: string;
  isPartOf(plan: TaskPlan): boolean;
  /** Whether the attempt has come to this step, and has not moved past it. */
  isDue(attempt: Attempt, task: Task, state: RunState): boolean;
  /** Only one task of a run is in this step at a time. */
  takesTurns: boolean;
  /** Splits the turns into queues. Tasks wait for each other only if this function gives them the same value. */
  queueOf?(plan: TaskPlan): unknown;
  /**
   * Overrides the rules for restarts. `most` limits the starts.
   * With `afterSignal`, a step that a signal killed is started again instead of failing.
   */
  restarts?: { most: number; afterSignal: boolean };
  onFailure(scope: StepScope, ending: StepEnding): Decision;
}

function lastRunOf({ name }: ProcessStep, { steps }: Attempt): StepRun | undefined {
  return steps.findLast(({ step }) => step === name);
}

function wantsStart(kind: ProcessStep, state: RunState, task: Task): boolean {
  const attempt = task.attempts.at(-1);
  if (!attempt || !kind.isPartOf(task.plan) || !kind.isDue(attempt, task, state) || isToStop(state, task))
    return false;
  const { stage, start = 0 } = lastRunOf(kind, attempt) ?? {};
  if (stage?.is !== "ended") return !stage;
  const { most = MAX_STARTS, afterSignal = false } = kind.restarts ?? {};
  const wasCutShort =
    stage.outcome === "lost" || stage.outcome === "cancelled" || (afterSignal && Boolean(stage.signal));
  return wasCutShort && !stage.warning && start < most;
}

function hasTurn(kind: ProcessStep, state: RunState, task: Task): boolean {
  const queue = kind.queueOf?.(task.plan);
  const active = [...state.index.active].filter(({ plan }) => kind.queueOf?.(plan) === queue);
  const isInside = ({ attempts }: Task): boolean =>
    lastRunOf(kind, attempts.at(-1) as Attempt)?.stage.is === "running";
  return !active.some(isInside) && active.find((other) => wantsStart(kind, state, other)) === task;
}

export function processStep(kind: ProcessStep): Step {
  function tend(scope: StepScope): Decision | null {
    const { state, task, attempt, context } = scope;
    const { stage, start = 0 } = lastRunOf(kind, attempt) ?? {};
    const isWanted = kind.isDue(attempt, task, state) && !isToStop(state, task);
    const see = (number: number): Decision =>
      perform({ type: "step", step: kind.name, start: number, stop: !isWanted, ...keyOf(task) });
    if (stage?.is === "running") return see(start);
    if (!isWanted) return null;
    if (stage && !wantsStart(kind, state, task))
      return stage.outcome === "succeeded" ? null : kind.onFailure(scope, stage);
    return context.windingDown || (kind.takesTurns && !hasTurn(kind, state, task)) ? nothing : see(start + 1);
  }
  return { isPartOf: kind.isPartOf, tend };
}
