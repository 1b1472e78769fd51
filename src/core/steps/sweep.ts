import { type Decision, perform } from "../decide/decision.js";
import { keyOf } from "../select.js";
import type { StepScope } from "./step.js";

/**
 * Ends the processes that the attempt's worker has left running. The keeper carries out orders one after another.
 * So once a sweep has ended, any step that was ordered just before the sweep is on record too.
 */
export function sweep({ task, attempt }: StepScope): Decision | null {
  const isSwept = attempt.steps.some(({ step, stage }) => step === "sweep" && stage.is === "ended");
  return isSwept ? null : perform({ type: "step", step: "sweep", start: 1, stop: true, ...keyOf(task) });
}
