import { isBudgetStop } from "../budget.js";
import { brokenInvariant, type Problem } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { formatDuration } from "../format.js";
import { earlierEnding } from "../reopening.js";
import { keyOf, liveChildren } from "../select.js";
import type { Verdict } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";
import type { StepScope } from "../steps/step.js";
import { unreadMessages } from "./agents.js";
import { endForBudget } from "./budget.js";
import { endTask } from "./end-task.js";
import { recover } from "./recovery.js";

const MAX_CRASH_REQUEUES = 3;

export function describeLoss(cause: Verdict["lostTo"]): string {
  switch (cause) {
    case "pane-closed":
      return "its pane was closed";
    case "mux-dead":
      return "the multiplexer died";
    case "keeper-died":
      return "paneward's keeper process died";
    case "reboot":
      return "the machine restarted";
    default:
      return "its pane was lost";
  }
}

function describeFailure(
  task: Task,
  { exit }: Attempt,
  { outcome, failure }: Verdict,
): Omit<Problem, "remedy"> {
  if (outcome === "timed_out") {
    return { code: "timed_out", message: `Timed out after ${formatDuration(task.plan.timeoutMs ?? 0)}.` };
  }
  if (exit?.interrupted) return { code: "interrupted", message: "Interrupted by Ctrl-C in its pane." };
  if (failure) return { code: failure.code, message: failure.message };
  if (exit?.signal) return { code: "killed", message: `Killed by ${exit.signal}.` };
  return {
    code: "exit_code",
    message: `Exited with ${exit?.exitCode ? `code ${exit.exitCode}` : "no code"}.`,
  };
}

function settleLost(state: RunState, task: Task, { lostTo }: Verdict): Draft {
  const crash = lostTo === "keeper-died" || lostTo === "reboot" ? lostTo : null;
  const lost = `The attempt was lost: ${describeLoss(lostTo)}.`;
  if (!task.plan.rerun) {
    const message = `${lost} The task has rerun: false, so check what it did before running it again.`;
    return endTask(state, task, "needs_attention", { code: "lost", message });
  }
  if (crash && task.spent.crashes >= MAX_CRASH_REQUEUES) {
    const message = `${lost} That has happened ${task.spent.crashes + 1} times to this task.`;
    return endTask(state, task, "needs_attention", { code: "lost_repeatedly", message });
  }
  return attemptEvent(keyOf(task), "task.requeued", { cause: crash ?? "surface-lost" });
}

function settleFailed({ state, task, attempt, context }: StepScope, verdict: Verdict): Draft[] {
  const [{ failure }, { exit }] = [verdict, attempt];
  if (failure && isBudgetStop(task, failure)) return [endForBudget(task, failure)];
  const unchanged = earlierEnding(task);
  if (unchanged) return [unchanged];
  if (failure?.errorClass) return recover(state, task, attempt, failure.errorClass, context);
  const problem = { ...describeFailure(task, attempt, verdict), remedy: failure?.remedy };
  if (failure?.needsPerson) return [endTask(state, task, "needs_attention", problem)];
  // A retry starts afresh, which would throw a reopened conversation away.
  if (task.spent.retries < task.plan.retries && !exit?.interrupted && !task.reopened) {
    return [attemptEvent(keyOf(task), "task.requeued", { cause: "retry" })];
  }
  return [endTask(state, task, "failed", problem)];
}

/** What becomes of a task whose attempt has an outcome, and no process left. */
export function settle(scope: StepScope): Draft[] {
  const { state, task, attempt } = scope;
  if (attempt.stage.is !== "ended")
    throw brokenInvariant(`Task ${task.plan.id} is to move on while it is ${attempt.stage.is}`);
  const { verdict, remains } = attempt.stage;
  const key = keyOf(task);
  const cancelled = task.stop === "cancel" || state.cancelling;
  if (remains.survived && !cancelled && (verdict.outcome !== "succeeded" || task.stop === "retry")) {
    const message = `${attempt.warning} The task is not run again while that may be so.`;
    return [endTask(state, task, "needs_attention", { code: "still_running", message })];
  }
  if (task.stop === "retry" && !cancelled) return [attemptEvent(key, "task.retried", {})];
  if (task.stop === "open" && !cancelled) return [attemptEvent(key, "task.requeued", { cause: "open" })];
  if (verdict.outcome === "succeeded") {
    const success = earlierEnding(task) ?? attemptEvent(key, "task.succeeded", {});
    if (!attempt.agent || cancelled) return [success];
    if (liveChildren(state, task).length > 0) return [];
    if (unreadMessages(task).length > 0) return [attemptEvent(key, "task.requeued", { cause: "message" })];
    return [success];
  }
  if (cancelled || verdict.outcome === "cancelled") {
    const message = remains.survived ? `Cancelled. ${attempt.warning}` : "Cancelled while it ran.";
    return [endTask(state, task, "cancelled", { code: "cancelled", message })];
  }
  return verdict.outcome === "lost" ? [settleLost(state, task, verdict)] : settleFailed(scope, verdict);
}
