import { join } from "node:path";
import { refusal } from "../../core/errors.js";
import { agentHome, takeFlag, userArgs } from "../adapter.js";
import type { AgentAttempt } from "../host.js";
import { readSettings } from "./settings-file.js";

/** The files that Claude Code reads its settings from, in order of precedence. */
function settingsFiles(attempt: AgentAttempt): string[] {
  const chosen = takeFlag(userArgs(attempt), "--setting-sources").values.at(-1)?.split(",");
  return Object.entries({
    local: join(attempt.cwd, ".claude/settings.local.json"),
    project: join(attempt.cwd, ".claude/settings.json"),
    user: join(agentHome(attempt, "CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
  }).flatMap(([source, file]) => (!chosen || chosen.includes(source) ? file : []));
}

/**
 * Refuses `disableAllHooks`, which turns paneward's hooks off with the rest. The setting is not overridden, because
 * that would also run the hooks that the user has switched off. `given` holds the settings in `args`, which take
 * precedence over every file.
 */
export function requireHooks(attempt: AgentAttempt, given: Record<string, unknown>): void {
  const sources = [
    { name: "its --settings", settings: given },
    ...settingsFiles(attempt).map((name) => ({ name, settings: readSettings(name) })),
  ];
  const decisive = sources.find(({ settings }) => typeof settings?.disableAllHooks === "boolean");
  if (decisive?.settings?.disableAllHooks !== true) return;
  const remedy = `Remove the setting, or switch hooks on for this agent with args: [--settings, '{"disableAllHooks": false}']`;
  const cause = `"disableAllHooks" is true in ${decisive.name}, and paneward needs its hooks to run Claude Code.`;
  throw refusal("preflight_failed", `${cause} ${remedy}`, remedy);
}
