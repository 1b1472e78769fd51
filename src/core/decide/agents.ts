import { belongsToPerson, hasOwnUi, isIdle, lastAnswerOf } from "../attendance.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { liveChildren, pendingAsks } from "../select.js";
import { isRevoked } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";

export function unreadMessages(task: Task): Task["messages"] {
  return task.messages.filter((message) => !message.delivered);
}

/**
 * An agent's UI does not exit when its work is done, so the end of its turn completes the attempt. That holds only if
 * nothing is pending and no person controls the agent. A headless agent exits by itself, and is judged then.
 */
export function completeTurn(state: RunState, task: Task, attempt: Attempt): Draft | null {
  const { agent } = attempt;
  if (!agent || !hasOwnUi(attempt) || isRevoked(attempt) || attempt.exit) return null;
  const isOver = task.finishing
    ? isIdle(agent) || (agent.dialog !== null && agent.replied)
    : !belongsToPerson(agent) && agent.turn?.backgroundTasks === 0;
  if (!isOver || pendingAsks(task).length > 0 || liveChildren(state, task).length > 0) return null;
  const { text = "", file = null } = lastAnswerOf(task) ?? {};
  return attemptEvent(attempt, "worker.completed", { exitCode: 0, result: text, resultFile: file });
}
