import { at, contentAt, textAt } from "../json.js";
import { type Shown, showCall, showOutput } from "../shown.js";

export function showPi(entry: unknown): Shown[] {
  const type = textAt(entry, "type");
  if (type === "tool_execution_start") return [showCall(textAt(entry, "toolName"), at(entry, "args"))];
  if (type === "tool_execution_end") return [showOutput(contentAt(entry, "result.content"))];
  if (type !== "message_end" || textAt(entry, "message.role") !== "assistant") return [];
  const error = textAt(entry, "message.errorMessage");
  return [contentAt(entry, "message.content"), error === null ? "" : `Error: ${error}`];
}
