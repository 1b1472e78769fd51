import type { EventType } from "../events/index.js";
import { commandFor } from "../quote.js";
import { accountOf, awaitedChildren, pendingAsks } from "../select.js";
import { verdictOf } from "../stage.js";
import type { Call, Question, RunState, Task } from "../state.js";
import { agentWaiting } from "./agent-waiting.js";
import { jobWaiting } from "./job-waiting.js";
import type { TaskStatusName, Waiting } from "./types.js";
import { forPerson, unattended } from "./waits.js";

function whileQueued(state: RunState, task: Task, nowMs: number): Waiting | null {
  const dueAtMs = task.next?.dueAtMs ?? 0;
  if (nowMs < dueAtMs) {
    const cause = verdictOf(task.attempts.at(-1))?.failure?.errorClass;
    return unattended("back-off", `Backing off after an API error (${cause}).`, dueAtMs);
  }
  const account = accountOf(state, task);
  const cooldown = state.accounts.get(account ?? "")?.cooldown;
  if (!cooldown || cooldown.exhausted || state.index.blockers.get(task)?.unmet) return null;
  return nowMs < cooldown.untilMs
    ? unattended("cool-down", `${account} is cooling down (${cooldown.errorClass}).`, cooldown.untilMs)
    : unattended("cool-down", `One task is trying ${account} again.`, null);
}

export function waitingFor(state: RunState, ask: Call | Question): Waiting {
  return "key" in ask
    ? forPerson("approval", `Wants approval: ${ask.summary}`, commandFor(state, "approve", ask.id))
    : forPerson("answer", `Asks: ${ask.text}`, commandFor(state, "answer", ask.id, "YOUR ANSWER"));
}

function whileActive(state: RunState, task: Task): Waiting | null {
  const attempt = task.attempts.at(-1);
  const children = awaitedChildren(state, task).map((child) => child.plan.id);
  const forChildren =
    children.length > 0 ? unattended("children", `Waiting for ${children.join(", ")}.`, null) : null;
  if (attempt?.block) return { ...attempt.block, needsPerson: attempt.block.remedy !== null, until: null };
  if (!attempt || verdictOf(attempt)) return forChildren;
  const [ask] = pendingAsks(task);
  if (ask) return waitingFor(state, ask);
  return agentWaiting(state, attempt) ?? jobWaiting(attempt.job) ?? forChildren;
}

/** What a task is waiting for, if it is neither working nor simply in the queue. */
export function waitingOf(state: RunState, task: Task, nowMs: number): Waiting | null {
  if (task.phase === "queued") return whileQueued(state, task, nowMs);
  return task.phase === "active" ? whileActive(state, task) : null;
}

export function statusName(task: Task, waiting: Waiting | null): TaskStatusName {
  if (waiting) return "waiting";
  return task.phase === "active" ? "running" : task.phase;
}

/** Whether an event of this type can leave its task needing a person. */
export function mayNeedPerson(type: EventType): boolean {
  return [
    "approval.requested",
    "question.asked",
    "agent.blocked",
    "agent.erred",
    "job.waiting",
    "task.needs_attention",
  ].includes(type);
}
