import { setTimeout as pause } from "node:timers/promises";
import { codeOf } from "../core/errors.js";
import { attemptEvent } from "../core/events/draft.js";
import type { TaskSpec } from "../core/team.js";
import { taskFolder } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import type { RunnerContext, Subject } from "./context.js";
import { followedTask } from "./follow-up.js";
import { Specs } from "./specs.js";

/** The kernel cannot be asked to tell when a lock is free, short of a wait that nothing could call off. */
const RETRY_MS = 250;

/** The task that began the conversation, or the earliest whose run is still there. */
function beginningOf(store: RunStore, spec: TaskSpec): { store: RunStore; taskId: string } {
  try {
    const followed = followedTask(store, spec);
    if (followed) return beginningOf(followed.store, new Specs(followed.store).of(followed.task.plan.id));
  } catch (error) {
    if (codeOf(error) !== "damaged_run") throw error;
  }
  return { store, taskId: spec.id };
}

/** Waits until no process of any run is in the attempt's conversation, and has the keeper hold it from then on. */
export async function claimConversation(
  context: RunnerContext,
  { attempt, spec, signal }: Subject,
): Promise<void> {
  const { store, taskId } = beginningOf(context.store, spec);
  const lockFile = `${taskFolder(store.runDir, taskId)}/conversation.lock`;
  const claim = () =>
    context.keeper().callIfKnown("claim", { taskId: attempt.taskId, attempt: attempt.attempt, lockFile });
  while ((await claim())?.claimed === false) {
    const message = `Another run is in the conversation of ${store.runId}/${taskId}. This task goes on after it.`;
    if (!attempt.block)
      context.record([
        attemptEvent(attempt, "worker.blocked", { block: { on: "conversation", message, remedy: null } }),
      ]);
    await pause(RETRY_MS, null, { signal });
  }
  if (attempt.block) context.record([attemptEvent(attempt, "worker.blocked", { block: null })]);
}
