import type { AgentHooks } from "../agent-hooks.js";

/** The extension sends this event before each model call of a task that has a budget. */
export const BEFORE_MODEL = "BeforeModel";

/** pi has no dialog or sandbox of its own to fall back on. */
export const hooks: AgentHooks = {
  holdsOtherSessions: true,
  movesAfter: { [BEFORE_MODEL]: "call" },
  switchSources: ["new", "resume", "fork"],
};
