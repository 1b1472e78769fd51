import { unreadMessages } from "../decide/agents.js";
import { nothing, record } from "../decide/decision.js";
import { endTask } from "../decide/end-task.js";
import { isUntouched } from "../reopening.js";
import { liveChildren } from "../select.js";
import { outcomeOf } from "../stage.js";
import { wantOfPerson } from "../unattended.js";
import type { Step } from "./step.js";

/**
 * Stops a task from succeeding if it needed a person in an unattended run and has no check. An agent that says "I could
 * not do it" still exits with success, so only a check could show that the work is complete.
 */
export const vouch: Step = {
  isPartOf: ({ check }) => !check,
  tend({ state, task, attempt }) {
    const want = outcomeOf(attempt) === "succeeded" && !isUntouched(task) ? wantOfPerson(state, task) : null;
    const isCancelled = task.stop === "cancel" || state.cancelling;
    if (!want || (task.stop && !isCancelled)) return null;
    if (attempt.agent && !isCancelled) {
      if (liveChildren(state, task).length > 0) return nothing;
      if (unreadMessages(task).length > 0) return null;
    }
    const message = `${want.message} It has no check to show that its work is whole.`;
    return record(endTask(state, task, "needs_attention", { ...want, message }));
  },
};
