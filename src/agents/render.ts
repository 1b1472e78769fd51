import { withoutSequences } from "../core/plain-text.js";
import type { AgentDefinition } from "../core/team.js";
import { parseObject } from "../wire/lines.js";
import { textAt } from "./json.js";
import { AGENTS } from "./registry.js";
import { summarize } from "./tool-call.js";

/** Turns a headless log's lines into readable text. Null drops a line. */
export function createRenderer(adapter: AgentDefinition["adapter"]): (line: string) => string | null {
  if (adapter === "command") return (line) => line;
  const { show, tools } = AGENTS[adapter];
  return (line) => {
    const entry = parseObject(line);
    if (textAt(entry, "type") === null) return line;
    const parts = show(entry).map((part) =>
      typeof part === "string" ? part : `→ ${summarize(part, tools)}`,
    );
    // JSON had made control characters harmless, and decoding it would hand them to the terminal.
    const text = withoutSequences(parts.filter(Boolean).join("\n"));
    return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, "") || null;
  };
}
