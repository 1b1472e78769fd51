import { readFileSync } from "node:fs";
import type { AgentHooks } from "../agent-hooks.js";

export const hooks: AgentHooks = {
  switchSources: ["startup", "clear", "resume", "fork"],
  // Its UI was started with only a pointer to the prompt.
  firstContext: ({ plan }) => (plan.interactive ? readFileSync(plan.promptFile, "utf8") : null),
};
