import { verdictOf } from "./stage.js";
import type { Attempt, RunState, Session, Task } from "./state.js";

export interface TaskInRun {
  state: RunState;
  task: Task;
}

/** Gives the state of an earlier run, or null where that is gone or not at hand. */
export type OpenRun = (runId: string) => RunState | null;

/** The conversation, or the line of jobs, that a task takes part in. */
export interface Conversation {
  /** The task that this one follows up. */
  followed: TaskInRun | null;
  /** That task's last attempt, whose agent has the session, or whose job is to be continued. */
  last: Attempt | undefined;
  /** The task that began it, or the earliest that could be read. */
  first: TaskInRun;
  /** The same for every task of a run that takes part in it. */
  name: string;
  /** What one of the task's attempts continues. `hasPrompt` means that the session holds this task's own prompt. */
  continuedBy(attempt: Attempt): { session: Session | null; hasPrompt: boolean };
}

function followedBy({ state, task }: TaskInRun, openRun: OpenRun): TaskInRun | null {
  const { follows, followsEarlier } = task.plan;
  const [runId, taskId = follows ?? ""] = followsEarlier?.split(/\/(.*)/s) ?? [];
  const home = runId === undefined ? state : openRun(runId);
  const followed = home?.tasks.get(taskId);
  return home && followed ? { state: home, task: followed } : null;
}

/** New work and an ordinary retry start afresh, and so does a retry that a person asks for after the agent had its say. */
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

/** Whoever had a session last knows where its record is. */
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
    // A follow-up's session is there whether or not its prompt ever arrived.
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
