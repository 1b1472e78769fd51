import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { liveChildren, pendingAsks } from "../select.js";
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
  if (!agent?.turn || !hasUi || attempt.revoked || attempt.exit) return null;
  // Whoever typed into the session cannot finish it once its pane is gone.
  if (agent.takenOver && attempt.pane !== null) return null;
  if (agent.turn.backgroundTasks > 0 || pendingAsks(task).length > 0) return null;
  if (liveChildren(state, task).length > 0) return null;
  const { text, file } = agent.turn.result;
  return attemptEvent(attempt, "worker.completed", { exitCode: 0, result: text, resultFile: file });
}

/** The earlier attempts whose conversation this one carries on, oldest first. An ordinary retry starts afresh. */
export function conversationBefore(task: Task, attempt: Attempt): Attempt[] {
  const earlier = task.attempts.slice(0, attempt.attempt - 1);
  const startsAfresh = (next: Attempt): boolean => {
    const last = task.attempts[next.attempt - 2];
    const errorClass = last?.failure?.errorClass;
    const cutShort = last?.outcome === "lost" || (Boolean(errorClass) && errorClass !== "invalid_request");
    return next.cause === "retry" || (next.cause === "asked" && !cutShort);
  };
  const first = [...earlier, attempt].findLast(startsAfresh)?.attempt ?? 1;
  const own = earlier.slice(first - 1).filter(({ agent }) => agent?.name === attempt.agent?.name);
  const sessionId = own.findLast(({ agent }) => agent?.session)?.agent?.session?.sessionId;
  return own.filter(({ agent }) => agent?.session && agent.session.sessionId === sessionId);
}
