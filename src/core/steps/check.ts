import { checkOf, describeFault, faultOf, roundOf, roundsOf } from "../checks.js";
import { type Decision, nothing, perform, record } from "../decide/decision.js";
import { endTask } from "../decide/end-task.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import type { StepEnding } from "../fold/steps.js";
import { plural } from "../format.js";
import { commandFor } from "../quote.js";
import { keyOf } from "../select.js";
import { remainsOf } from "../stage.js";
import { awaitsTurn, hasWorked, isAtRest, isNewWork } from "./finished-work.js";
import { processStep } from "./process-step.js";
import type { Step, StepScope } from "./step.js";
import { sweep } from "./sweep.js";

function afterFailure({ state, task, attempt }: StepScope, ending: StepEnding): Draft {
  const { id, retries } = task.plan;
  const survivors = ending.warning ?? (remainsOf(attempt)?.survived ? attempt.warning : null);
  if (survivors) {
    const message = `Its check did not pass. ${survivors} The task is not run again while that may be so.`;
    return endTask(state, task, "needs_attention", { code: "still_running", message });
  }
  if (!faultOf(attempt)) {
    const message = "Its check was cut short each time that it was started.";
    return endTask(state, task, "needs_attention", { code: "lost_repeatedly", message });
  }
  const round = roundOf(task);
  if (hasWorked(task) && round < roundsOf(task.plan))
    return attemptEvent(attempt, "task.requeued", { cause: "check" });
  // A retry starts afresh, which would throw a reopened conversation away.
  if (task.spent.retries < retries && !task.reopened)
    return attemptEvent(attempt, "task.requeued", { cause: "retry" });
  const history = round > 0 ? ` Its agent had been sent back ${plural(round, "time")}.` : "";
  return endTask(state, task, "failed", {
    code: "check_failed",
    message: `Its check ${describeFault(task, ending)}${history}`,
    remedy: attempt.agent?.session ? commandFor(state, "revise", id, "YOUR ADVICE") : undefined,
  });
}

const command = processStep({
  name: "check",
  isPartOf: ({ check }) => Boolean(check),
  isDue: isAtRest,
  takesTurns: false,
  onFailure: (scope, ending) => record(afterFailure(scope, ending)),
});

// Processes that `keepChildren` left running are there for the check to use. They stay only if the check passes.
function tend(scope: StepScope): Decision | null {
  const { state, task, attempt } = scope;
  const last = checkOf(attempt);
  // A check may change files, as a formatter does.
  if (task.worktree && last?.stage.is === "ended" && !last.collected)
    return perform({ type: "collect", ...keyOf(task) });
  const decision = command.tend(scope);
  if (decision) return (decision.events.length > 0 && task.plan.keepChildren && sweep(scope)) || decision;
  const { stage } = last ?? {};
  if (!isNewWork(attempt, task) || (stage?.is === "ended" && stage.outcome === "succeeded")) return null;

  // The work is unchecked, so the task may go on to another attempt, but must not succeed.
  if (task.stop === "cancel" || state.cancelling) {
    const message = "Cancelled before its check had passed.";
    return sweep(scope) ?? record(endTask(state, task, "cancelled", { code: "cancelled", message }));
  }
  return awaitsTurn(attempt, task, state) ? sweep(scope) : nothing;
}

/** Runs the task's `check` on work that has succeeded. If the check fails, the agent is sent back to mend the work. */
export const check: Step = { isPartOf: command.isPartOf, tend };
