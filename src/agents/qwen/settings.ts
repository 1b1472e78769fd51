import { join } from "node:path";
import { writeWhole } from "../../os/files.js";
import { parseObject } from "../../wire/lines.js";
import type { Start } from "../acp/dialect.js";
import { readEnd } from "../files.js";
import { at, listAt } from "../json.js";

export const DEFAULTS_VARIABLE = "QWEN_CODE_SYSTEM_DEFAULTS_PATH";

const SYSTEM_FOLDER =
  process.platform === "darwin" ? "/Library/Application Support/QwenCode" : "/etc/qwen-code";
const SETTINGS_BYTES = 4 * 1024 * 1024;

/** Qwen Code hides an MCP server's tools from its model until that searches for them. */
const SHOWN_TOOLS = ["note", "ask", "hold", "add", "wait", "retry", "answer", "done"];

/** Writes the lowest layer of its settings, over which the user's own count. The machine's defaults are kept in it. */
export function writeDefaults({ env, plan, attemptDir }: Start): string {
  const file = env[DEFAULTS_VARIABLE] || join(SYSTEM_FOLDER, "system-defaults.json");
  const text = readEnd(file, SETTINGS_BYTES);
  const theirs = parseObject(text || "{}");
  // It allows comments, which JSON does not.
  if (theirs === null) return file;
  const part = (path: string): object => Object(at(theirs, path));
  const settings = {
    ...theirs,
    model: { ...part("model"), generationConfig: { maxRetries: 0, ...part("model.generationConfig") } },
    tools: {
      ...part("tools"),
      visible: [...listAt(theirs, "tools.visible"), ...SHOWN_TOOLS.map((name) => `mcp__paneward__${name}`)],
    },
    permissions: {
      ...part("permissions"),
      ask: [...listAt(theirs, "permissions.ask"), "Agent", ...(plan.screens ? ["Bash", "Edit", "Read"] : [])],
    },
  };
  return writeWhole(join(attemptDir, "qwen-defaults.json"), JSON.stringify(settings));
}
