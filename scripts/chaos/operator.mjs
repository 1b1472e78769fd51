import { only } from "./ledger.mjs";
import { isAlive } from "./processes.mjs";

// The person who looks after a round. They read the journal, as `status` does. The audits do not.

const ENDINGS = ["succeeded", "failed", "cancelled", "skipped", "needs_attention"].map(
  (name) => `task.${name}`,
);
const TURNS = [...ENDINGS, "task.started", "task.retried", "task.requeued"];

export const lastOf = (events, ...types) => events.findLast(({ type }) => types.includes(type));

export const isFinished = (stage) =>
  lastOf(stage.events(), "run.finished", "task.retried")?.type === "run.finished";

/** The event that last started, queued or ended each task. */
function latestTurns(stage) {
  const turns = stage.events().filter(({ type }) => TURNS.includes(type));
  return [...new Map(turns.map((event) => [event.taskId, event])).values()];
}

export const tasksWhose = (stage, turn) =>
  latestTurns(stage).flatMap(({ type, taskId }) => (type === turn ? taskId : []));

export const tasksAtWork = (stage) => tasksWhose(stage, "task.started");

export function pendingCalls(stage) {
  const ofType = (wanted) => stage.events().filter(({ type }) => type === wanted);
  const decided = new Set(ofType("approval.decided").map(({ data }) => data.id));
  return ofType("approval.requested").filter(({ data }) => !decided.has(data.id));
}

/** Only an ending that the faults account for is retried. Any other is left for the audit to find. */
function stalledTask(stage, excuses) {
  const cancelled = only(stage.ledger(), "cancel-asked").map(({ taskId }) => taskId);
  const isExcused = ({ type, taskId, data }) =>
    type === "task.cancelled"
      ? cancelled.includes(taskId)
      : ENDINGS.includes(type) && ["lost_repeatedly", ...excuses].includes(data?.error?.code);
  return latestTurns(stage).find(isExcused)?.taskId;
}

/** A command whose outcome paneward does not know is approved again only if it never began. */
function decide(stage, { taskId, data }) {
  const hasBegun = only(stage.ledger(), "held-began").some((entry) => entry.taskId === taskId);
  if (data.repeats && hasBegun) return stage.paneward("deny", data.id);
  stage.note("approved", taskId);
  return stage.paneward("approve", data.id);
}

/** Does what `status` tells a person to do. Gives true once the run has ended for good. */
export async function operate(stage, { excuses = [] }) {
  if (isFinished(stage) && !stalledTask(stage, excuses)) return true;
  const { surface } = stage;
  const isDown = surface.constructor.program !== null && !(surface.server && isAlive(surface.server));
  if (isDown) await surface.start();
  const [call] = pendingCalls(stage);
  if (call) await decide(stage, call);
  const stalled = stalledTask(stage, excuses);
  const isLockedOut = () =>
    lastOf(stage.events(), "surface.locked_out", "surface.unlocked")?.type === "surface.locked_out";
  if (stalled) await stage.paneward("retry", stalled, "--detach");
  if (isFinished(stage)) return false;
  if (!stage.hasRunner()) await stage.paneward("resume", "--detach");
  else if (isDown || isLockedOut()) await stage.paneward("unlock");
  return false;
}
