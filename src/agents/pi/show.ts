import { at, contentAt, listAt, textAt } from "../json.js";
import { INTERRUPTED, type Shown, showCall, showOutput, showPrompt } from "../shown.js";

function showReply(message: unknown): Shown[] {
  const error = textAt(message, "errorMessage");
  const isAborted = textAt(message, "stopReason") === "aborted";
  return [contentAt(message, "content"), isAborted ? INTERRUPTED : error === null ? "" : `Error: ${error}`];
}

/** Steering comes as a message of paneward's extension. */
function showSteering(message: unknown): Shown[] {
  return textAt(message, "customType") === "paneward" ? [showPrompt(contentAt(message, "content"))] : [];
}

export function showPi(entry: unknown): Shown[] {
  const type = textAt(entry, "type");
  if (type === "tool_execution_start") return [showCall(textAt(entry, "toolName"), at(entry, "args"))];
  if (type === "tool_execution_end") return [showOutput(contentAt(entry, "result.content"))];
  if (type !== "message_end") return [];
  const message = at(entry, "message");
  return textAt(message, "role") === "assistant" ? showReply(message) : showSteering(message);
}

export function showPiRecord(entry: unknown): Shown[] {
  if (textAt(entry, "type") === "custom_message") return showSteering(entry);
  const message = at(entry, "message");
  switch (textAt(message, "role")) {
    case "user":
      return [showPrompt(contentAt(message, "content"))];
    case "toolResult":
      return [showOutput(contentAt(message, "content"))];
    case "assistant": {
      const calls = listAt(message, "content").filter((block) => textAt(block, "type") === "toolCall");
      return [
        ...showReply(message),
        ...calls.map((call) => showCall(textAt(call, "name"), at(call, "arguments"))),
      ];
    }
    default:
      return [];
  }
}
