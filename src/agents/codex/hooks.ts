import { readFileSync } from "node:fs";
import type { AgentHooks } from "../agent-hooks.js";

export const hooks: AgentHooks = {
  // No hook follows a tool call that was refused or has failed, so the budget is also checked before each tool call.
  movesAfter: { PostToolUse: "call", PreToolUse: "tool" },
  switchSources: ["startup", "clear", "resume", "fork"],
  losesFolderOf: "apply_patch",
  // Its UI was started with only a pointer to the prompt.
  firstContext: ({ plan }) => (plan.interactive ? readFileSync(plan.promptFile, "utf8") : null),
};
