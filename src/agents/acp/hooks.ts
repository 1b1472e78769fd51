import type { AgentHooks } from "../agent-hooks.js";

export const hooks: AgentHooks = {
  movesAfter: { PermissionRequest: "tool" },
  switchSources: ["new"],
};
