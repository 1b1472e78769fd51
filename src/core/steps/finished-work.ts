import { unreadMessages } from "../decide/agents.js";
import { isUntouched } from "../reopening.js";
import { liveChildren } from "../select.js";
import { outcomeOf } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";
import { isToStop } from "./step.js";

// Whether the attempt succeeded with new work. A reopened task whose agent was given nothing to do has none.

export function isNewWork(attempt: Attempt, task: Task): boolean {
  return outcomeOf(attempt) === "succeeded" && !isUntouched(task);
}

function hasMessage({ agent }: Attempt, task: Task): boolean {
  return agent !== null && unreadMessages(task).length > 0;
}

/** Whether the new work is final. A running child, or an unread message for the agent, could still change the work. */
export function isAtRest(attempt: Attempt, task: Task, state: RunState): boolean {
  return isNewWork(attempt, task) && liveChildren(state, task).length === 0 && !hasMessage(attempt, task);
}

/** Whether a person has asked for something else than going on with this attempt: a stop, or a turn for a message. */
export function awaitsTurn(attempt: Attempt, task: Task, state: RunState): boolean {
  return isToStop(state, task) || hasMessage(attempt, task);
}

/**
 * Whether the task has an agent that can be sent back to its work. An agent that was never prompted has no work.
 * Nor has a child that was added again as a command.
 */
export function hasWorked({ plan, attempts }: Task): boolean {
  if (plan.kind !== "agent") return false;
  return attempts.some(({ agent }) => agent && (agent.attended !== "silent" || agent.hasWorked));
}
