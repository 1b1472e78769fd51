import { isAbsolute, join } from "node:path";
import type { ApprovalMode, Environment } from "../core/team.js";
import { expandHome, kindOf } from "./paths.js";

/** The user's own default from `paneward/config.yaml` in their XDG config folder. Throws if that file is bad. */
export async function readUserApprovalMode(env: Environment): Promise<ApprovalMode | null> {
  const chosen = env.XDG_CONFIG_HOME ?? "";
  // The XDG specification says to ignore a relative path.
  const path = join(isAbsolute(chosen) ? chosen : expandHome("~/.config", env), "paneward", "config.yaml");
  if (kindOf(path) === null) return null;
  const { readConfigFile } = await import("./config-file.js");
  return readConfigFile(path, env);
}
