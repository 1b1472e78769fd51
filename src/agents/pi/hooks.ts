import type { AgentHooks } from "../agent-hooks.js";

/** pi has no dialog or sandbox of its own to fall back on. */
export const hooks: AgentHooks = { holdsOtherSessions: true, switchSources: ["new", "resume", "fork"] };
