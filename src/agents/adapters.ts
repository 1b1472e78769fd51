import type { BuiltInAgent } from "../core/team.js";
import type { Adapter } from "./adapter.js";
import { claude } from "./claude/adapter.js";
import { createCodex } from "./codex/adapter.js";
import { pi } from "./pi/adapter.js";

export function createAdapters(): Record<BuiltInAgent, Adapter> {
  return { claude, codex: createCodex(), pi };
}
