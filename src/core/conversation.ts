import { verdictOf } from "./stage.js";
import type { Attempt, RunState, Session, Task } from "./state.js";

export interface TaskInRun {
  state: RunState;
  task: Task;
}

/** Gives the state of an earlier run, or null if that run is gone or cannot be read from here. */
export type OpenRun = (runId: string) => RunState | null;

/** The conversation, or the line of jobs, that a task takes part in. */
export interface Conversation {
  /** The task that this one follows up. */
  followed: TaskInRun | null;
  /** The followed task's last attempt. Its agent has the session to continue, or its job is the one to continue. */
  last: Attempt | undefined;
  /** The task that began the conversation, or the earliest task that could be read. */
  first: TaskInRun;
  /** Names the conversation. Within a run, every task that takes part gets the same name. */
  name: string;
  /**
   * The session that one of the task's attempts continues.
   * `hasPrompt` means that the session already holds this task's own prompt.
   */
  continuedBy(attempt: Attempt): { session: Session | null; hasPrompt: boolean };
}

function followedBy({ state, task }: TaskInRun, openRun: OpenRun): TaskInRun | null {
  const { follows, followsEarlier } = task.plan;
  const [runId, taskId = follows ?? ""] = followsEarlier?.split(/\/(.*)/s) ?? [];
  const home = runId === undefined ? state : openRun(runId);
  const followed = home?.tasks.get(taskId);
  return home && followed ? { state: home, task: followed } : null;
}

/**
 * Whether the attempt starts a new session. New work and an automatic retry do. A retry that a person asks for does
 * too, unless the attempt before was cut short by a loss or by an error other than `invalid_request`.
 */
function startsAfresh({ attempts, workSince }: Task, { attempt, cause }: Attempt): boolean {
  if (attempt === workSince) return true;
  const { outcome, failure } = verdictOf(attempts[attempt - 2]) ?? {};
  const cutShort =
    outcome === "lost" || (Boolean(failure?.errorClass) && failure?.errorClass !== "invalid_request");
  return cause === "retry" || (cause === "asked" && !cutShort);
}

/** The task's earlier attempts in the session that this attempt carries on, oldest first. */
function ownTurnsBefore(task: Task, attempt: Attempt): Attempt[] {
  const earlier = task.attempts.slice(0, attempt.attempt - 1);
  const first = [...earlier, attempt].findLast((next) => startsAfresh(task, next))?.attempt ?? 1;
  const own = earlier.slice(first - 1).filter(({ agent }) => agent?.name === attempt.agent?.name);
  const sessionId = own.findLast(({ agent }) => agent?.session)?.agent?.session?.sessionId;
  return own.filter(({ agent }) => agent?.session && agent.session.sessionId === sessionId);
}

/** The session as its most recent holder recorded it. That attempt knows where the session's record file is. */
function latestRecordOf({ sessionId }: Session, states: RunState[], attempt: Attempt): Session | null {
  const holders = [...new Set(states)]
    .flatMap(({ tasks }) => [...tasks.values()].flatMap(({ attempts }) => attempts))
    .filter((other) => other !== attempt && other.agent?.session?.sessionId === sessionId)
    .filter((other) => other.startedAtMs <= attempt.startedAtMs)
    .sort((a, b) => a.startedAtMs - b.startedAtMs);
  return holders.at(-1)?.agent?.session ?? null;
}

export function conversationOf(state: RunState, task: Task, openRun: OpenRun = () => null): Conversation {
  const followed = followedBy({ state, task }, openRun);
  const last = followed?.task.attempts.at(-1);
  let first: TaskInRun = { state, task };
  for (let earlier = followed; earlier; earlier = followedBy(earlier, openRun)) first = earlier;

  function continuedBy(attempt: Attempt): ReturnType<Conversation["continuedBy"]> {
    const turns = ownTurnsBefore(task, attempt);
    const own = turns.at(-1)?.agent?.session ?? null;
    // A follow-up inherits a session, so having a session does not prove that its own prompt arrived.
    const hasPrompt =
      (task.plan.follows === null && !task.plan.followsEarlier) || turns.some(({ agent }) => agent?.replied);
    const inherited = last?.agent?.name === attempt.agent?.name ? last?.agent?.session : null;
    if (!followed || !inherited || (own && own.sessionId !== inherited.sessionId))
      return { session: own, hasPrompt };
    return { session: latestRecordOf(inherited, [followed.state, state], attempt), hasPrompt };
  }
  const name = first.task.plan.followsEarlier ?? `${first.state.runId}/${first.task.plan.id}`;
  return { followed, last, first, name, continuedBy };
}
