import { unreadMessages } from "../decide/agents.js";
import { isUntouched } from "../reopening.js";
import { liveChildren } from "../select.js";
import { outcomeOf } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";
import { isToStop } from "./step.js";

// What the steps after the work share.

export function isNewWork(attempt: Attempt, task: Task): boolean {
  return outcomeOf(attempt) === "succeeded" && !isUntouched(task);
}

function hasMessage({ agent }: Attempt, task: Task): boolean {
  return agent !== null && unreadMessages(task).length > 0;
}

/** A child that is at work, or the turn that a message calls for, would change the work. */
export function isAtRest(attempt: Attempt, task: Task, state: RunState): boolean {
  return isNewWork(attempt, task) && liveChildren(state, task).length === 0 && !hasMessage(attempt, task);
}

/** Whether a person wants something else of the task than that it goes on with this attempt. */
export function awaitsTurn(attempt: Attempt, task: Task, state: RunState): boolean {
  return isToStop(state, task) || hasMessage(attempt, task);
}

/** An agent that its person has never prompted has no work to go back to. Nor has a child that was added again as a command. */
export function hasWorked({ plan, attempts }: Task): boolean {
  if (plan.kind !== "agent") return false;
  return attempts.some(({ agent }) => agent && (agent.attended !== "silent" || agent.hasWorked));
}
