import type { RunEvent } from "../events/index.js";
import { hasMembers } from "../select.js";
import { verdictOf } from "../stage.js";
import type { RunState, Task } from "../state.js";
import { agentWaiting } from "./agent-waiting.js";
import { mayNeedPerson, waitingFor, waitingOf } from "./waiting.js";

export interface NoticeText {
  message: string;
  remedy: string | null;
}

/** What this one event asks of a person. Anything else that the task is waiting for is ignored. */
function needOf(state: RunState, task: Task, event: RunEvent, nowMs: number): NoticeText | null {
  const attempt = task.attempts.at(-1);
  if (event.type === "approval.requested" || event.type === "question.asked") {
    const ask = [...task.calls, ...task.questions].findLast(({ id }) => id === event.data.id);
    return ask?.status === "pending" ? waitingFor(state, ask) : null;
  }
  if (event.type === "task.needs_attention")
    return task.phase === "needs_attention" && !hasMembers(task) ? event.data.error : null;
  const isOfAgent = event.type.startsWith("agent.") && attempt && !verdictOf(attempt);
  const waiting = isOfAgent ? agentWaiting(state, attempt) : waitingOf(state, task, nowMs);
  return waiting?.needsPerson ? waiting : null;
}

/** What to tell a person about an event. Null if the event's task does not need a person, or no longer does. */
export function noticeOf(state: RunState, event: RunEvent, nowMs: number): NoticeText | null {
  const task = "taskId" in event && mayNeedPerson(event.type) ? state.tasks.get(event.taskId) : undefined;
  const need = task && needOf(state, task, event, nowMs);
  return need ? { message: `${task.plan.id}: ${need.message}`, remedy: need.remedy } : null;
}
