import type { AgentRun } from "./agent-run.js";
import { isRound } from "./checks.js";
import { verdictOf } from "./stage.js";
import type { Attempt, Payload, Task } from "./state.js";

/** How an agent starts when a person is to work with it: with a prompt, or silently waiting for the person's prompt. */
export type Attendance = "prompted" | "silent";

/** Whether the attempt's agent runs its own UI, and so does not exit when its work is done. */
export function hasOwnUi({ pane, carriedOn, agent }: Attempt): boolean {
  return pane !== null || carriedOn || Boolean(agent?.attended);
}

/** Whether a person decides when the agent's work is over. */
export function belongsToPerson(agent: AgentRun): boolean {
  return agent.attended !== null || agent.takenOver;
}

/** Whether the agent will do nothing more unless a person prompts it. */
export function isIdle({ turn, interrupted, unprompted, error }: AgentRun): boolean {
  if (turn) return turn.backgroundTasks === 0 || turn.wait !== null;
  return interrupted || unprompted || error !== null;
}

/** The last thing that the task's agent gave as an answer. */
export function lastAnswerOf({ attempts }: Task): Payload | null {
  const answers = attempts.map((attempt) => verdictOf(attempt)?.result ?? attempt.agent?.answer);
  return answers.findLast(Boolean) ?? null;
}

/**
 * Whether the attempt was lost after a person had typed to its agent or interrupted it.
 * A crash interrupts a turn too, so an interruption counts only if the attempt was lost with its pane.
 */
function wasLostToPerson(attempt: Attempt, { takenOver, interrupted }: AgentRun): boolean {
  const { outcome, lostTo } = verdictOf(attempt) ?? {};
  return (
    outcome === "lost" && (takenOver || (interrupted && lostTo !== "keeper-died" && lostTo !== "reboot"))
  );
}

/** How the agent of the task's next attempt starts for a person. Null means that the agent runs to its end alone. */
export function nextAttendance(
  { plan, next, attempts, reopened }: Task,
  hasNews: boolean,
): Attendance | null {
  const last = attempts.at(-1);
  const start = (isSilent: boolean): Attendance => (isSilent && !hasNews ? "silent" : "prompted");
  if (reopened?.afterAttempt === attempts.length) return reopened.text === null ? "silent" : null;
  if (!last?.agent || next?.cause === "asked" || next?.cause === "retry")
    return plan.interactive ? start(plan.promptless === true) : null;
  const { agent } = last;
  if (!agent.attended && next?.cause !== "open" && !wasLostToPerson(last, agent)) return null;
  if (isRound(next?.cause)) return "prompted";
  return start(isIdle(agent) || verdictOf(last)?.outcome === "succeeded");
}
