import { finalStatus } from "../decide/advance.js";
import type { EventData } from "../events/index.js";
import { hasEnded, hasMembers } from "../select.js";
import { outcomeOf } from "../stage.js";
import type { Task } from "../state.js";
import { setPhase } from "../task-index.js";
import type { TaskScope } from "./folder.js";
import { reopenRun, revive } from "./task.js";

export interface Landing extends EventData<"task.landed"> {
  /** The attempt whose work it was. */
  attempt: number;
  atMs: number;
}

/** A task that failed only to land succeeds once a person has landed its work. Its skipped dependants can then run. */
function makeGood({ state, task }: TaskScope): void {
  const { plan, phase, attempts } = task;
  if (
    !plan.merge ||
    !["failed", "needs_attention"].includes(phase) ||
    outcomeOf(attempts.at(-1)) !== "succeeded"
  )
    return;
  task.error = null;
  setPhase(state, task, "succeeded");
  const isFree = (other: Task): boolean =>
    hasMembers(other)
      ? hasEnded(other)
      : other.phase === "skipped" && state.index.blockers.get(other)?.broken === 0;
  const freed = (state.index.dependants.get(plan.id) ?? []).filter(isFree);
  if (freed.length > 0) reopenRun(state);
  for (const dependant of freed) revive(state, dependant, false);
  if (state.finished) state.finished.status = finalStatus(state) ?? state.finished.status;
}

/** Records a landing, and ignores a repeat. Whoever finishes an interrupted landing may record it a second time. */
export function addLanding(scope: TaskScope, attempt: number, data: EventData<"task.landed">): void {
  const { task, atMs } = scope;
  const isKnown = (known: Landing): boolean =>
    known.attempt === attempt && known.into === data.into && known.commit === data.commit;
  if (!task.landings.some(isKnown)) task.landings.push({ ...data, attempt, atMs });
  if (attempt !== task.attempts.length) return;
  if (task.worktree?.uncommitted)
    task.worktree = { ...task.worktree, uncommitted: 0, commits: task.worktree.commits + 1 };
  makeGood(scope);
}
