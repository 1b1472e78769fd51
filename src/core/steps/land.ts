import { checkOf, isWorkAtFault, landOf, roundOf, roundsOf } from "../checks.js";
import { type Decision, nothing, perform, record } from "../decide/decision.js";
import { endTask } from "../decide/end-task.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import type { StepEnding } from "../fold/steps.js";
import { plural } from "../format.js";
import { commandFor } from "../quote.js";
import { keyOf } from "../select.js";
import type { Attempt, RunState, Task } from "../state.js";
import { awaitsTurn, hasWorked, isAtRest, isNewWork } from "./finished-work.js";
import { processStep } from "./process-step.js";
import type { Step, StepScope } from "./step.js";
import { sweep } from "./sweep.js";

/** A landing runs a whole check and more, so it may be started more often than other steps. */
const MAX_STARTS = 12;

function isDue(attempt: Attempt, task: Task, state: RunState): boolean {
  const { stage } = checkOf(attempt) ?? {};
  const isChecked = !task.plan.check || (stage?.is === "ended" && stage.outcome === "succeeded");
  return isChecked && !task.stale && isAtRest(attempt, task, state);
}

function afterFailure({ state, task, attempt }: StepScope, ending: StepEnding): Draft {
  const again = commandFor(state, "merge", task.plan.id);
  if (ending.warning) {
    const message = `Its work has not landed. ${ending.warning}`;
    return endTask(state, task, "needs_attention", { code: "still_running", message, remedy: again });
  }
  if (!ending.error || ending.signal) {
    const message = "Its landing was cut short each time that it was started.";
    return endTask(state, task, "needs_attention", { code: "lost_repeatedly", message, remedy: again });
  }
  const { code, message, remedy } = ending.error;
  if (!isWorkAtFault(ending))
    return endTask(state, task, "needs_attention", { code, message, remedy: remedy || again });
  const round = roundOf(task);
  if (hasWorked(task) && round < roundsOf(task.plan))
    return attemptEvent(attempt, "task.requeued", { cause: "land" });
  const history = round > 0 ? `Its agent had been sent back ${plural(round, "time")}. ` : "";
  return endTask(state, task, "failed", { code, message: history + message, remedy });
}

const command = processStep({
  name: "land",
  isPartOf: ({ merge }) => Boolean(merge),
  isDue,
  // Within a run, landings on one branch take turns. Between runs, the repository's lock keeps them apart.
  takesTurns: true,
  queueOf: ({ merge }) => merge?.into,
  restarts: { most: MAX_STARTS, afterSignal: true },
  onFailure: (scope, ending) => record(afterFailure(scope, ending)),
});

/**
 * A landing that was cut short may have moved the branch without updating the checkout or the journal. If the task is
 * to move on without another landing, the step `mend` first finishes those updates. That step is never stopped.
 */
function mend({ task, attempt }: StepScope, mayStart: boolean): Decision | null {
  const last = attempt.steps.findLast(({ step }) => step === "land" || step === "mend");
  const starts = attempt.steps.filter(({ step }) => step === "mend").length;
  const see = (start: number): Decision =>
    perform({ type: "step", step: "mend", start, stop: false, ...keyOf(task) });
  if (last?.stage.is !== "ended") return last?.step === "mend" ? see(last.start) : null;
  const { stage, step } = last;
  const isTidy = stage.outcome === "succeeded" || (step === "land" ? isWorkAtFault(stage) : stage.exitCode);
  return mayStart && !isTidy && starts < MAX_STARTS ? see(starts + 1) : null;
}

function tend(scope: StepScope): Decision | null {
  const { state, task, attempt } = scope;
  const merge = (...flags: string[]): string => commandFor(state, "merge", task.plan.id, ...flags);
  const hasLanded = task.landings.some((landing) => landing.attempt === attempt.attempt);
  const last = landOf(attempt);
  // A landing that fails may have committed what the task had left uncommitted.
  if (!hasLanded && last?.stage.is === "ended" && isWorkAtFault(last.stage) && !last.collected)
    return perform({ type: "collect", ...keyOf(task) });
  const decision = hasLanded && last?.stage.is !== "running" ? null : command.tend(scope);
  const goesOn = decision?.events.length === 0;
  const mending = mend(scope, !goesOn);
  if (mending || goesOn) return mending ?? decision;
  if (decision) return (task.plan.keepChildren && sweep(scope)) || decision;
  const { stage } = attempt.steps.findLast(({ step }) => step === "mend") ?? {};
  // The branch has the work, but the checkout of that branch could not be updated.
  if (hasLanded && stage?.is === "ended" && stage.error)
    return record(endTask(state, task, "needs_attention", { ...stage.error, remedy: merge() }));
  if (hasLanded || !isNewWork(attempt, task)) return null;

  // The work has not landed, so the task may go on to another attempt, but must not succeed.
  const end = (
    phase: "cancelled" | "needs_attention",
    code: string,
    message: string,
    remedy: string,
  ): Decision => sweep(scope) ?? record(endTask(state, task, phase, { code, message, remedy }));
  if (task.stop === "cancel" || state.cancelling)
    return end("cancelled", "cancelled", "Cancelled before its work had landed.", merge());
  if (awaitsTurn(attempt, task, state)) return sweep(scope);
  if (!task.stale) return nothing;
  const message = "Its work has not landed, since it started from work that has since been redone.";
  const remedy = `${commandFor(state, "retry", task.plan.id)}, or to land it as it is: ${merge("--force")}`;
  return end("needs_attention", "task_stale", message, remedy);
}

/** Lands checked work on its branch. A conflict, or a check that fails during the landing, sends the agent back. */
export const land: Step = { isPartOf: command.isPartOf, tend };
