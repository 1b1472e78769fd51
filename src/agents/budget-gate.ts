// An agent waits for its hooks, so a hook is the one place that is sure to come before its next model call.

import { setTimeout as pause } from "node:timers/promises";
import type { NextMove } from "../core/decide/budget.js";
import type { Hook } from "./agent-hooks.js";
import { Spending } from "./spending.js";

/** Every agent has these events. */
const MOVES_AFTER: Record<string, NextMove> = {
  UserPromptSubmit: "call",
  PostToolUse: "unknown",
  Stop: "unknown",
};

const PARENT_POLL_MS = 20;
/** After SIGTERM the hook waits only this long, since an agent that is ending may be waiting for its hooks to exit. */
const HOLD_AFTER_SIGTERM_MS = 1500;

/**
 * Counts what the agent has used. If the agent may not go on, keeps it waiting until it is ended, and returns false.
 */
export async function passBudgetGate(hook: Hook): Promise<boolean> {
  const next = hook.agent.movesAfter?.[hook.event] ?? MOVES_AFTER[hook.event];
  if (next === undefined) return true;
  const parent = process.ppid;
  let releaseAtMs = Infinity;
  // The hook outlasts SIGTERM for a moment. The whole tree gets the signal at once, and an agent that outlived its hook
  // would take that as permission to go on.
  const onSignal = (): void => {
    releaseAtMs = Math.min(releaseAtMs, performance.now() + HOLD_AFTER_SIGTERM_MS);
  };
  process.on("SIGTERM", onSignal);
  try {
    const isAllowed = (await (await Spending.of(hook))?.allows(next)) ?? true;
    if (isAllowed && releaseAtMs === Infinity) return true;
    while (process.ppid === parent && performance.now() < releaseAtMs) await pause(PARENT_POLL_MS);
    return false;
  } finally {
    process.off("SIGTERM", onSignal);
  }
}
