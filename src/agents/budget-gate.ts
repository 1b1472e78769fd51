// An agent waits for its hooks, so a hook is the one place that is sure to come before its next model call.

import { setTimeout as pause } from "node:timers/promises";
import type { NextMove } from "../core/decide/budget.js";
import { codeOf } from "../core/errors.js";
import type { Hook } from "./agent-hooks.js";
import { followAttempt } from "./follow.js";
import { bundledPriceList } from "./prices/bundled-list.js";
import { Pricing } from "./prices/pricing.js";
import { AGENTS } from "./registry.js";

/** Every agent has these events. */
const MOVES_AFTER: Record<string, NextMove> = {
  UserPromptSubmit: "call",
  PostToolUse: "unknown",
  Stop: "unknown",
};

const PARENT_POLL_MS = 20;
/** An agent that has been told to end may be waiting for its hooks to. */
const HOLD_AFTER_SIGTERM_MS = 1500;

async function isAllowed({ api, attemptDir, plan, env }: Hook, next: NextMove): Promise<boolean> {
  if (plan.adapter === "command") return true;
  const follower = followAttempt((await AGENTS[plan.adapter].loadAdapter()).createAdapter(), attemptDir);
  follower.catchUp();
  const spending = follower.spending(new Pricing(plan.prices, bundledPriceList(env)));
  try {
    if (spending) await api.signal(null, { kind: "usage", ...spending });
    return await api.maySpend(next);
  } catch (error) {
    if (codeOf(error) === "token_refused") return false;
    throw error;
  }
}

/** Counts what the agent has used. If it may not go on, this keeps it waiting until it is ended, and gives false. */
export async function passBudgetGate(hook: Hook): Promise<boolean> {
  const next = hook.agent.movesAfter?.[hook.event] ?? MOVES_AFTER[hook.event];
  if (next === undefined) return true;
  const parent = process.ppid;
  let releaseAtMs = Infinity;
  // The whole tree gets the signal at once, and an agent that outlived its hook would take that as leave to go on.
  const onSignal = (): void => {
    releaseAtMs = Math.min(releaseAtMs, performance.now() + HOLD_AFTER_SIGTERM_MS);
  };
  process.on("SIGTERM", onSignal);
  try {
    if ((await isAllowed(hook, next)) && releaseAtMs === Infinity) return true;
    while (process.ppid === parent && performance.now() < releaseAtMs) await pause(PARENT_POLL_MS);
    return false;
  } finally {
    process.off("SIGTERM", onSignal);
  }
}
