import type { Context, Decision } from "../decide/decision.js";
import type { TaskPlan } from "../events/task.js";
import type { Attempt, RunState, Task } from "../state.js";

export interface StepScope {
  state: RunState;
  task: Task;
  attempt: Attempt;
  context: Context;
}

/** One kind of step in an attempt. */
export interface Step {
  isPartOf(plan: TaskPlan): boolean;
  /** What the step calls for. Null means that it is over, and that the next step has its turn. */
  tend(scope: StepScope): Decision | null;
}

/** Whether a person wants the task's attempt stopped. */
export function isToStop(state: RunState, task: Task): boolean {
  return task.stop !== null || state.cancelling;
}
