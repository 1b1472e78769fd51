import { isAbsolute, join } from "node:path";
import type { ApprovalMode, Environment, Team } from "../core/team.js";
import type { UserConfig } from "./config-file.js";
import { expandHome, kindOf } from "./paths.js";

/** The user's own defaults from `paneward/config.yaml` in their XDG config folder. Throws if that file is bad. */
export async function readUserConfig(env: Environment): Promise<UserConfig> {
  const chosen = env.XDG_CONFIG_HOME ?? "";
  // The XDG specification says to ignore a relative path.
  const path = join(isAbsolute(chosen) ? chosen : expandHome("~/.config", env), "paneward", "config.yaml");
  if (kindOf(path) === null) return {};
  const { readConfigFile } = await import("./config-file.js");
  return readConfigFile(path, env);
}

/** Adds the user's rules to the team's. Both sets of rules apply. */
export function withUserRules(team: Team, { allow = [], deny = [] }: UserConfig): Team {
  if (allow.length + deny.length === 0) return team;
  const both = (own: string[] = [], more: string[] = []): string[] => [...new Set([...own, ...more])];
  const { approvals } = team;
  return {
    ...team,
    approvals: { ...approvals, allow: both(approvals.allow, allow), deny: both(approvals.deny, deny) },
  };
}

export async function readUserApprovalMode(env: Environment): Promise<ApprovalMode | null> {
  return (await readUserConfig(env)).mode ?? null;
}
