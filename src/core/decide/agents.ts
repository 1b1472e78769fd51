import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { liveChildren, pendingAsks } from "../select.js";
import { isRevoked } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";

export function unreadMessages(task: Task): Task["messages"] {
  return task.messages.filter((message) => !message.delivered);
}

/**
 * An agent's UI does not exit when its work is done, so the end of its turn completes the attempt, if
 * nothing is pending. A headless agent exits by itself, and is judged then.
 */
export function completeTurn(state: RunState, task: Task, attempt: Attempt): Draft | null {
  const { agent } = attempt;
  const hasUi = attempt.pane !== null || attempt.carriedOn;
  if (!agent?.turn || !hasUi || isRevoked(attempt) || attempt.exit) return null;
  // Whoever typed into the session cannot finish it once its pane is gone.
  if (agent.takenOver && attempt.pane !== null) return null;
  if (agent.turn.backgroundTasks > 0 || pendingAsks(task).length > 0) return null;
  if (liveChildren(state, task).length > 0) return null;
  const { text, file } = agent.turn.result;
  return attemptEvent(attempt, "worker.completed", { exitCode: 0, result: text, resultFile: file });
}
