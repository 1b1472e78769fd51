import { at, contentAt, listAt, textAt } from "../json.js";
import { type Shown, showCall, showOutput } from "../shown.js";

function showClaudeBlock(block: unknown, fromModel: boolean): Shown {
  const type = textAt(block, "type");
  if (type === "tool_use") return showCall(textAt(block, "name"), at(block, "input"));
  if (type === "tool_result") return showOutput(contentAt(block, "content"));
  return fromModel ? (textAt(block, "text") ?? "") : showOutput(textAt(block, "text"));
}

export function showClaude(entry: unknown): Shown[] {
  const type = textAt(entry, "type");
  if (type === "result") return listAt(entry, "errors").map((error) => `Error: ${error}`);
  if (textAt(entry, "subtype") === "api_retry") return [`Retrying after an error: ${textAt(entry, "error")}`];
  return listAt(entry, "message.content").map((block) => showClaudeBlock(block, type === "assistant"));
}
