import type { AttemptEventType, EventType, RunEvent } from "../events/index.js";
import { accountOf } from "../select.js";
import type { RunState } from "../state.js";
import { place } from "../task-index.js";
import { agentFolders } from "./agents.js";
import type { AttemptScope, Folders, TaskScope } from "./folder.js";
import { inboxFolders, inboxScope } from "./inbox.js";
import { jobFolders } from "./jobs.js";
import { addLanding } from "./landing.js";
import { reuseSuccess } from "./reuse.js";
import { runFolders } from "./run.js";
import { stepFolders } from "./steps.js";
import { addTask, openAttempt, taskFolders } from "./task.js";
import { workerFolders } from "./worker.js";

const attemptFolders = { ...workerFolders, ...stepFolders, ...agentFolders };

/** Events that only a started attempt can have caused. */
const PROOFS_OF_AN_ATTEMPT: readonly EventType[] = [
  "step.started",
  "token.issued",
  "worker.started",
  "job.dispatching",
  "job.started",
];

function foldWith<Scope>(folders: Partial<Folders<EventType, Scope>>, scope: Scope, event: RunEvent): void {
  (folders[event.type] as ((scope: Scope, data: unknown) => void) | undefined)?.(scope, event.data);
}

function applyToTask(scope: TaskScope, event: RunEvent<AttemptEventType>): void {
  const { state, task } = scope;
  if (event.attempt === task.attempts.length + 1) {
    if (event.type === "task.started") openAttempt(scope, event.data);
    // The attempt's `task.started` line is damaged. Forgetting the attempt would run its work twice.
    else if (PROOFS_OF_AN_ATTEMPT.includes(event.type)) {
      openAttempt(scope, { wantsPane: false, agent: accountOf(state, task) });
    }
  }

  if (event.type === "task.reused") reuseSuccess(scope, event.data);

  const attempt = task.attempts[event.attempt - 1];
  if (event.type in inboxFolders) {
    foldWith(inboxFolders, inboxScope(scope, attempt), event);
    place(state.index, task);
  } else if (event.type === "task.landed") {
    addLanding(scope, event.attempt, event.data);
  } else if (event.type in jobFolders) {
    if (attempt?.job) foldWith(jobFolders, { attempt, job: attempt.job }, event);
  } else if (event.attempt === task.attempts.length) {
    if (event.type in taskFolders) foldWith(taskFolders, scope, event);
    else if (attempt) foldWith<AttemptScope>(attemptFolders, { ...scope, attempt }, event);
  }
}

/** Changes the state by one event. An event that is stale, repeated or about an unknown task changes nothing. */
export function applyEvent(state: RunState, event: RunEvent): void {
  const atMs = Date.parse(event.ts);
  if (event.type in runFolders || !("taskId" in event)) {
    foldWith(runFolders, { state, atMs }, event);
  } else if (event.type === "task.added") {
    addTask(state, event.data);
  } else {
    const task = state.tasks.get(event.taskId);
    if (task) applyToTask({ state, task, atMs }, event);
  }
}
