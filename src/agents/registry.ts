import type { BuiltInAgent } from "../core/team.js";
import { claude } from "./claude/profile.js";
import { codex } from "./codex/profile.js";
import { pi } from "./pi/profile.js";
import type { Profile } from "./profile.js";

export const AGENTS: Record<BuiltInAgent, Profile> = { claude, codex, pi };

/** Agents that have no adapter, but may be the ones to start paneward. */
export const OTHER_CALLERS: Record<string, Pick<Profile, "markers">> = {
  gemini: { markers: ["GEMINI_CLI", "GEMINI_CLI_IN_SHELL"] },
};
