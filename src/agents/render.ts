import { plainOutput, withoutSequences } from "../core/plain-text.js";
import type { AgentDefinition } from "../core/team.js";
import { LineSplitter, parseObject } from "../wire/lines.js";
import { textAt } from "./json.js";
import { AGENTS } from "./registry.js";
import type { Shown } from "./shown.js";
import { summarize, type Tools } from "./tool-call.js";

const LONGEST_LINE_BYTES = 16 * 1024 * 1024;

/** Null where there is nothing to show. */
export function renderParts(parts: Shown[], tools: Tools): string | null {
  const texts = parts.map((part) => (typeof part === "string" ? part : `→ ${summarize(part, tools)}`));
  // Control characters were escaped in the JSON. After decoding they must be removed, or they would reach the terminal.
  const text = withoutSequences(texts.filter(Boolean).join("\n"));
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, "") || null;
}

/** Turns a headless log's lines into readable text. Null drops a line. */
export function createRenderer(adapter: AgentDefinition["adapter"]): (line: string) => string | null {
  if (adapter === "command") return plainOutput;
  const { show, tools } = AGENTS[adapter];
  return (line) => {
    const entry = parseObject(line);
    return textAt(entry, "type") === null ? plainOutput(line) : renderParts(show(entry), tools);
  };
}

/** Returns a function that renders the lines which each chunk completes. A null chunk ends the last line. */
export function renderLines(render: (line: string) => string | null): (chunk: Buffer | null) => Buffer {
  const lines = new LineSplitter(LONGEST_LINE_BYTES);
  return (chunk) => {
    const whole = lines.push(chunk ?? Buffer.from(lines.pendingBytes > 0 ? "\n" : ""));
    return Buffer.from(
      whole
        .map((line) => (line === null ? null : render(line)))
        .map((text) => (text === null ? "" : `${text}\n`))
        .join(""),
    );
  };
}
