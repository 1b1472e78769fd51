import { at, contentAt, listAt, textAt } from "../json.js";
import { type Shown, showCall, showOutput } from "../shown.js";

function showCodexItem(item: unknown, hasEnded: boolean): Shown[] {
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

export function showCodex(entry: unknown): Shown[] {
  const type = textAt(entry, "type");
  if (type === "error") return [`Error: ${textAt(entry, "message")}`];
  if (type === "turn.failed") return [`The turn failed: ${textAt(entry, "error.message")}`];
  if (type !== "item.started" && type !== "item.completed") return [];
  return showCodexItem(at(entry, "item"), type === "item.completed");
}
