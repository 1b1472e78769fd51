import { withoutSequences } from "../core/plain-text.js";
import type { AgentDefinition } from "../core/team.js";
import { parseObject } from "../wire/lines.js";
import { at, contentAt, listAt, textAt } from "./json.js";
import { summarize } from "./tool-call.js";

const OUTPUT_LINES = 8;
const LINE_CHARACTERS = 200;

function showCall(tool: string | null, input: unknown): string {
  return `→ ${summarize({ tool: tool ?? "tool", input: input ?? {} })}`;
}

/** The start of what a tool gave back. The log itself keeps all of it. */
function showOutput(output: string | null): string {
  if (!output?.trim()) return "";
  const lines = output.trimEnd().split("\n");
  const shown = lines.slice(0, OUTPUT_LINES).map((line) => `  ${line.slice(0, LINE_CHARACTERS)}`);
  if (lines.length > OUTPUT_LINES) shown.push(`  … ${lines.length - OUTPUT_LINES} more lines`);
  return shown.join("\n");
}

function showClaudeBlock(block: unknown, fromModel: boolean): string {
  const type = textAt(block, "type");
  if (type === "tool_use") return showCall(textAt(block, "name"), at(block, "input"));
  if (type === "tool_result") return showOutput(contentAt(block, "content"));
  return fromModel ? (textAt(block, "text") ?? "") : showOutput(textAt(block, "text"));
}

function showClaude(entry: unknown): string[] {
  const type = textAt(entry, "type");
  if (type === "result") return listAt(entry, "errors").map((error) => `Error: ${error}`);
  if (textAt(entry, "subtype") === "api_retry") return [`Retrying after an error: ${textAt(entry, "error")}`];
  return listAt(entry, "message.content").map((block) => showClaudeBlock(block, type === "assistant"));
}

function showCodexItem(item: unknown, hasEnded: boolean): string[] {
  switch (textAt(item, "type")) {
    case "command_execution":
      return [hasEnded ? showOutput(textAt(item, "aggregated_output")) : showCall("shell", item)];
    case "mcp_tool_call":
      if (!hasEnded)
        return [showCall(`${textAt(item, "server")}.${textAt(item, "tool")}`, at(item, "arguments"))];
      return [showOutput(textAt(item, "error.message") ?? contentAt(item, "result.content"))];
    case "file_change":
      return hasEnded
        ? listAt(item, "changes").map((change) => showCall(textAt(change, "kind"), change))
        : [];
    case "agent_message":
      return hasEnded ? [textAt(item, "text") ?? ""] : [];
    case "error":
      return [`Warning: ${textAt(item, "message")}`];
    default:
      return [];
  }
}

function showCodex(entry: unknown): string[] {
  const type = textAt(entry, "type");
  if (type === "error") return [`Error: ${textAt(entry, "message")}`];
  if (type === "turn.failed") return [`The turn failed: ${textAt(entry, "error.message")}`];
  if (type !== "item.started" && type !== "item.completed") return [];
  return showCodexItem(at(entry, "item"), type === "item.completed");
}

function showPi(entry: unknown): string[] {
  const type = textAt(entry, "type");
  if (type === "tool_execution_start") return [showCall(textAt(entry, "toolName"), at(entry, "args"))];
  if (type === "tool_execution_end") return [showOutput(contentAt(entry, "result.content"))];
  if (type !== "message_end" || textAt(entry, "message.role") !== "assistant") return [];
  const error = textAt(entry, "message.errorMessage");
  return [contentAt(entry, "message.content"), error === null ? "" : `Error: ${error}`];
}

const SHOW = { claude: showClaude, codex: showCodex, pi: showPi };

/** Turns a headless log's lines into readable text. Null drops a line. */
export function createRenderer(adapter: AgentDefinition["adapter"]): (line: string) => string | null {
  if (adapter === "command") return (line) => line;
  return (line) => {
    const entry = parseObject(line);
    if (textAt(entry, "type") === null) return line;
    // JSON had made control characters harmless, and decoding it would hand them to the terminal.
    const text = withoutSequences(SHOW[adapter](entry).filter(Boolean).join("\n"));
    return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, "") || null;
  };
}
