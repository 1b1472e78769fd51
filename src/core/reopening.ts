import type { Problem } from "./errors.js";
import { attemptEvent } from "./events/draft.js";
import type { Draft } from "./events/index.js";
import { keyOf } from "./select.js";
import { verdictOf } from "./stage.js";
import type { Attempt, EndPhase, Payload, Task } from "./state.js";

/** An ended task's conversation has been taken up again. */
export interface Reopening {
  afterAttempt: number;
  /** The text that the agent is sent back to work with. Null if a person has opened the agent's UI instead. */
  text: string | null;
  /** How the task had ended. */
  phase: EndPhase;
  error: Problem | null;
  result: Payload | null;
}

/** A task's result. A reopened task keeps its earlier result until it has a new one. */
export function resultOf(task: Task | undefined): Payload | null {
  const latest = task && !isUntouched(task) ? verdictOf(task.attempts.at(-1))?.result : null;
  return latest ?? task?.reopened?.result ?? null;
}

export function attemptsSinceReopening({ attempts, reopened }: Task): Attempt[] {
  return reopened ? attempts.slice(reopened.afterAttempt) : [];
}

/** Whether the task was reopened, and its agent has been given nothing to do since. */
export function isUntouched(task: Task): boolean {
  const wasPrompted = ({ agent, process }: Attempt): boolean =>
    agent?.attended === "silent" ? agent.hasWorked : process !== null;
  return task.reopened !== null && !attemptsSinceReopening(task).some(wasPrompted);
}

/** The event that restores a reopened task's earlier ending, if its agent was given nothing to do. Otherwise null. */
export function earlierEnding(task: Task): Draft | null {
  if (!task.reopened || !isUntouched(task)) return null;
  const { phase, error } = task.reopened;
  return phase === "succeeded" || !error
    ? attemptEvent(keyOf(task), "task.succeeded", {})
    : attemptEvent(keyOf(task), `task.${phase}`, { error });
}
