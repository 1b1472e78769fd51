import type { BuiltInAgent } from "../core/team.js";
import { acp } from "./acp/profile.js";
import { claude } from "./claude/profile.js";
import { codex } from "./codex/profile.js";
import { gemini } from "./gemini/profile.js";
import { opencode } from "./opencode/profile.js";
import { pi } from "./pi/profile.js";
import type { Profile } from "./profile.js";
import { qwen } from "./qwen/profile.js";

export const AGENTS: Record<BuiltInAgent, Profile> = { claude, codex, pi, gemini, opencode, qwen, acp };
