import { join } from "node:path";
import { type AgentChoice, agentHome, takeFlag, userArgs } from "../adapter.js";
import { textAt } from "../json.js";
import { callOfModel, type ModelCall } from "../prices/model-call.js";
import { readSettings } from "./settings-file.js";

/** Names that Claude Code turns into one of Anthropic's current models. */
const ALIAS = /^(default|best|opusplan|opus|sonnet|haiku|fable)(\[.*\])?$/i;

export function expectedClaudeCall(choice: AgentChoice): ModelCall | null {
  const { cwd, env, work } = choice;
  const files = [
    join(cwd, ".claude/settings.local.json"),
    join(cwd, ".claude/settings.json"),
    join(agentHome(choice, "CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
  ];
  const model =
    takeFlag(userArgs(choice), "--model").values.at(-1) ??
    work.model ??
    env.ANTHROPIC_MODEL ??
    files.map((file) => textAt(readSettings(file), "model")).find(Boolean);
  return model && !ALIAS.test(model) ? callOfModel(model.replace(/\[.*\]$/, "")) : null;
}
