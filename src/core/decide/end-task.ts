import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { commandFor } from "../quote.js";
import { earlierEnding } from "../reopening.js";
import { keyOf } from "../select.js";
import type { EndPhase, RunState, Task } from "../state.js";
import { wantOfPerson } from "../unattended.js";

/** Ends a task without success. If no remedy is given, the remedy is to retry the task. */
export function endTask(
  state: RunState,
  task: Task,
  phase: Exclude<EndPhase, "succeeded">,
  { code, message, remedy }: { code: string; message: string; remedy?: string | undefined },
): Draft {
  const { lostService } = task;
  if (phase === "cancelled" && lostService !== null && !state.cancelling) {
    const stopped = `Stopped, because the service ${lostService} ended while this task needed it.`;
    const { stage, warning } = task.attempts.at(-1) ?? {};
    const survived = stage?.is === "ended" && stage.remains.survived;
    return endTask(state, task, "failed", {
      code: "service_lost",
      message: survived ? `${stopped} ${warning}` : stopped,
    });
  }
  const error = { code, message, remedy: remedy || commandFor(state, "retry", task.plan.id) };
  const want = phase === "failed" ? wantOfPerson(state, task) : null;
  if (want)
    return endTask(state, task, "needs_attention", { ...want, message: `${message} ${want.message}` });
  return earlierEnding(task) ?? attemptEvent(keyOf(task), `task.${phase}`, { error });
}
