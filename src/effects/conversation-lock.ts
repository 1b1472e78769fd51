import { setTimeout as pause } from "node:timers/promises";
import { attemptEvent } from "../core/events/draft.js";
import { taskFolder } from "../journal/layout.js";
import type { RunnerContext, Subject } from "./context.js";
import { readConversation } from "./follow-up.js";

/** The lock is polled, because the kernel offers only a blocking wait that cannot be cancelled. */
const RETRY_MS = 250;

/** Waits until no process of any run uses the attempt's conversation. The keeper then holds the conversation's lock. */
export async function claimConversation(
  context: RunnerContext,
  { attempt, spec, signal }: Subject,
): Promise<void> {
  const { first, name } = readConversation(context.store, spec);
  const lockFile = `${taskFolder(first.state.runDir, first.task.plan.id)}/conversation.lock`;
  const claim = () =>
    context.keeper().callIfKnown("claim", { taskId: attempt.taskId, attempt: attempt.attempt, lockFile });
  while ((await claim())?.claimed === false) {
    const message = `Another run is in the conversation of ${name}. This task goes on after it.`;
    if (!attempt.block)
      context.record([
        attemptEvent(attempt, "worker.blocked", { block: { on: "conversation", message, remedy: null } }),
      ]);
    await pause(RETRY_MS, null, { signal });
  }
  if (attempt.block) context.record([attemptEvent(attempt, "worker.blocked", { block: null })]);
}
