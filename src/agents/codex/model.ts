import { join } from "node:path";
import { parse } from "smol-toml";
import { type AgentChoice, agentHome, takeFlag, userArgs } from "../adapter.js";
import { readEnd } from "../files.js";
import { textAt } from "../json.js";
import { callOfModel, type ModelCall } from "../prices/model-call.js";

const CONFIG_BYTES = 4 * 1024 * 1024;

function modelIn(file: string): string | null {
  try {
    return textAt(parse(readEnd(file, CONFIG_BYTES)), "model");
  } catch {
    // Codex itself says what is wrong with the file, when it is probed.
    return null;
  }
}

export function expectedCodexCall(choice: AgentChoice): ModelCall | null {
  const given = (...flags: string[]): string[] => takeFlag(userArgs(choice), ...flags).values;
  const home = agentHome(choice, "CODEX_HOME", ".codex");
  const files = [
    join(choice.cwd, ".codex/config.toml"),
    ...given("-p", "--profile").map((name) => join(home, `${name}.config.toml`)),
    join(home, "config.toml"),
  ];
  const settings = given("-c", "--config").flatMap(
    (each) => /^model\s*=\s*["']?([^"']+)/.exec(each)?.[1] ?? [],
  );
  const model =
    choice.work.model ?? [...settings, ...given("-m", "--model")].at(-1) ?? files.map(modelIn).find(Boolean);
  return model ? callOfModel(model) : null;
}
