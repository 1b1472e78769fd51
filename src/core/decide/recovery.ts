import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { isoTime, plural } from "../format.js";
import { accountOf, keyOf, tiersOf } from "../select.js";
import { verdictOf } from "../stage.js";
import type { Attempt, RunState, Task } from "../state.js";
import type { ErrorClass } from "../team.js";
import type { Context } from "./decision.js";
import { endTask } from "./end-task.js";

const JITTER = 0.2;

/** How many times a task waits for a usage limit to reset. A limit can outlast its announced reset. */
const MAX_LIMIT_WAITS = 3;

export function nextTier(state: RunState, task: Task, reason: ErrorClass): Draft | null {
  const tier = task.tier + 1;
  if (tier >= tiersOf(state, task).length) return null;
  return attemptEvent(keyOf(task), "task.fell_over", { from: accountOf(state, task) ?? "", tier, reason });
}

function backOff(state: RunState, task: Task, attempt: Attempt, errorClass: ErrorClass, context: Context) {
  const { maxAttempts, backoffMs, maxWaitMs } = state.policy.recovery;
  const count = task.spent.recoveries + 1;
  const retryAtMs = verdictOf(attempt)?.failure?.retryAtMs ?? 0;
  if (count > maxAttempts || retryAtMs - context.nowMs > maxWaitMs) return null;
  const delayMs = (backoffMs[count - 1] ?? backoffMs.at(-1) ?? 0) * (1 + JITTER * context.random());
  const dueAtMs = Math.round(Math.max(context.nowMs + delayMs, retryAtMs));
  return attemptEvent(keyOf(task), "recovery.scheduled", { errorClass, count, dueAtMs, tier: task.tier });
}

/** Schedules the task for whichever of its agents has its usage limit reset first. */
function waitForReset(state: RunState, task: Task, { nowMs }: Context): Draft | null {
  const { maxWaitMs } = state.policy.recovery;
  const count = task.spent.limitWaits + 1;
  if (count > MAX_LIMIT_WAITS || maxWaitMs === 0) return null;
  const resets = tiersOf(state, task).flatMap((name, tier) => {
    const failure = verdictOf(task.attempts.findLast((attempt) => attempt.agent?.name === name))?.failure;
    const resetMs = failure?.errorClass === "usage_limit" ? failure.retryAtMs : null;
    return resetMs && resetMs - nowMs <= maxWaitMs ? [{ tier, dueAtMs: Math.max(resetMs, nowMs) }] : [];
  });
  const [soonest] = resets.sort((a, b) => a.dueAtMs - b.dueAtMs);
  if (!soonest) return null;
  return attemptEvent(keyOf(task), "recovery.scheduled", { errorClass: "usage_limit", count, ...soonest });
}

/** The attempt's failure as a sentence that names the agent once. */
function causeOf(attempt: Attempt): string {
  const [{ agent }, failure] = [attempt, verdictOf(attempt)?.failure];
  const message = (failure?.message ?? "").replace(/(?<![.!?…])$/, ".");
  return message.startsWith(`${agent?.name} `) ? message : `${agent?.name}: ${message}`;
}

/** Decides what follows an agent's classified error: a wait, the next tier, or a call for a person. */
export function recover(
  state: RunState,
  task: Task,
  attempt: Attempt,
  errorClass: ErrorClass,
  context: Context,
): Draft[] {
  const key = keyOf(task);
  const cause = causeOf(attempt);
  const giveUp = (message: string, code: string = errorClass): Draft =>
    endTask(state, task, "needs_attention", { code, message });
  const afterCooldown = attempt.agent?.excused
    ? attemptEvent(key, "task.requeued", { cause: "cooldown" })
    : null;

  switch (errorClass) {
    case "invalid_request":
      return [giveUp(cause)];
    case "auth":
    case "not_installed":
    case "preflight_failed":
      return [nextTier(state, task, errorClass) ?? giveUp(cause)];
    case "usage_limit": {
      const resetMs = verdictOf(attempt)?.failure?.retryAtMs;
      const reset = resetMs
        ? `The limit resets at ${isoTime(resetMs)}.`
        : "The limit's reset time is unknown.";
      const next = nextTier(state, task, errorClass) ?? waitForReset(state, task, context);
      return [next ?? (resetMs ? null : afterCooldown) ?? giveUp(`${cause} ${reset}`)];
    }
    case "rate_limit":
    case "server_error": {
      const again = afterCooldown ?? backOff(state, task, attempt, errorClass, context);
      if (again) return [again];
      const count = task.spent.recoveries;
      const message = count > 0 ? `${cause} Gave up after ${plural(count, "recovery attempt")}.` : cause;
      return [
        attemptEvent(key, "recovery.exhausted", { errorClass, count }),
        nextTier(state, task, errorClass) ?? giveUp(message, "recovery_exhausted"),
      ];
    }
  }
}
