import { runEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import { formatDuration } from "../format.js";
import { accountOf } from "../select.js";
import { outcomeOf } from "../stage.js";
import type { Account, Attempt, RunState, Task } from "../state.js";
import { type Context, type Decision, record } from "./decision.js";
import { endTask } from "./end-task.js";
import { nextTier } from "./recovery.js";

const LONGEST_STAGGER_MS = 2000;

/** The canary is the one attempt that tries the account after a cool-down. It counts until its task has moved on. */
function canaryOf(state: RunState, name: string): Attempt | undefined {
  const untilMs = state.accounts.get(name)?.cooldown?.untilMs ?? 0;
  for (const { attempts } of state.index.active) {
    const attempt = attempts.at(-1);
    if (attempt?.agent?.canary && attempt.agent.name === name && attempt.startedAtMs >= untilMs)
      return attempt;
  }
  return undefined;
}

export function deferredOn(state: RunState, name: string): Task[] {
  return [...state.index.again, ...state.index.fresh].filter((task) => accountOf(state, task) === name);
}

function tendAccount(state: RunState, name: string, { errors, cooldown }: Account, nowMs: number): Draft[] {
  const { cohortSize, cooldownMs, maxWaitMs } = state.policy.recovery;
  const untilMs = nowMs + cooldownMs;
  if (!cooldown || cooldown.exhausted) {
    const cohort = errors.find(
      ({ errorClass }) => errors.filter((other) => other.errorClass === errorClass).length >= cohortSize,
    );
    return cohort
      ? [runEvent("backpressure.started", { account: name, errorClass: cohort.errorClass, untilMs })]
      : [];
  }
  if (cooldown.canaryFailed) {
    return untilMs - cooldown.sinceMs > maxWaitMs
      ? [runEvent("backpressure.exhausted", { account: name, untilMs })]
      : [runEvent("backpressure.started", { account: name, errorClass: cooldown.errorClass, untilMs })];
  }
  const canary = canaryOf(state, name);
  // A custom agent's replies are not visible. If it waits for children, its model must have answered.
  // The account has to be released then, because those children may be waiting for this very canary.
  if (!canary?.agent?.replied && outcomeOf(canary) !== "succeeded" && !canary?.awaiting.length) return [];
  return [runEvent("backpressure.released", { account: name, deferred: deferredOn(state, name).length })];
}

export function tendAccounts(state: RunState, { nowMs }: Context): Decision {
  return record(
    ...[...state.accounts].flatMap(([name, account]) => tendAccount(state, name, account, nowMs)),
  );
}

export type Admission =
  | { kind: "go"; canary: boolean; alone: boolean }
  /** A null time means that the task waits for the canary. */
  | { kind: "wait"; untilMs: number | null }
  | { kind: "divert"; event: Draft };

/**
 * Whether a task may start on its agent's account.
 * `alone` means that no other task may start on the account in the same decision.
 */
export function admit(state: RunState, task: Task, name: string, nowMs: number): Admission {
  const account = state.accounts.get(name);
  if (!account) return { kind: "go", canary: false, alone: false };
  const { cooldown, stagger } = account;
  const { cooldownMs, maxWaitMs } = state.policy.recovery;

  if (cooldown && nowMs < cooldown.untilMs) {
    const { errorClass, exhausted } = cooldown;
    const next = exhausted || errorClass === "usage_limit" ? nextTier(state, task, errorClass) : null;
    if (next) return { kind: "divert", event: next };
    if (!exhausted) return { kind: "wait", untilMs: cooldown.untilMs };
    const message = `${name} kept failing (${errorClass}), and maxWait (${formatDuration(maxWaitMs)}) has run out.`;
    return {
      kind: "divert",
      event: endTask(state, task, "needs_attention", { code: "cooldown_exhausted", message }),
    };
  }
  if (cooldown && !cooldown.exhausted) {
    return canaryOf(state, name)
      ? { kind: "wait", untilMs: null }
      : { kind: "go", canary: true, alone: true };
  }
  const nextStartMs = stagger.lastStartMs + Math.min(LONGEST_STAGGER_MS, cooldownMs / 10);
  if (stagger.left > 0 && nowMs < nextStartMs) return { kind: "wait", untilMs: nextStartMs };
  return { kind: "go", canary: false, alone: stagger.left > 0 };
}
