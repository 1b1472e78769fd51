import { type Decision, perform } from "../decide/decision.js";
import { keyOf } from "../select.js";
import type { StepScope } from "./step.js";

/**
 * Ends what the attempt's worker has left running. The keeper takes its orders in turn, so once a sweep has ended, a
 * step that was ordered just before it is on record too.
 */
export function sweep({ task, attempt }: StepScope): Decision | null {
  const isSwept = attempt.steps.some(({ step, stage }) => step === "sweep" && stage.is === "ended");
  return isSwept ? null : perform({ type: "step", step: "sweep", start: 1, stop: true, ...keyOf(task) });
}
