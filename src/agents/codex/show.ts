import { parseObject } from "../../wire/lines.js";
import { at, contentAt, listAt, textAt } from "../json.js";
import { INTERRUPTED, type Shown, showCall, showOutput, showPrompt } from "../shown.js";
import { STEERING_HEAD } from "../steering.js";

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

/** The figures that Codex puts before a tool's output, for the model. */
const OUTPUT_HEAD =
  /^(?:(?:(?:Chunk ID:|Wall time:|Process (?:exited|running)|Original token count:|Exit code:).*\n)+Output:\n?)+/;

function showRecordedCall(call: unknown): Shown {
  const name = textAt(call, "name");
  const input = parseObject(textAt(call, "arguments") ?? "") ?? at(call, "action");
  if (name === "exec_command") return showCall("shell", { command: textAt(input, "cmd") });
  const server = textAt(call, "namespace")?.replace(/^mcp__/, "");
  const tool = server ? `${server}.${name}` : (name ?? textAt(call, "type"));
  // A tool with free-form input, such as a patch, has no arguments.
  return showCall(tool, input ?? { command: textAt(call, "input") });
}

function showResponseItem(item: unknown): Shown[] {
  const type = textAt(item, "type") ?? "";
  if (type.endsWith("_call")) return [showRecordedCall(item)];
  if (type.endsWith("_call_output")) return [showOutput(contentAt(item, "output").replace(OUTPUT_HEAD, ""))];
  const [role, text] = [textAt(item, "role"), contentAt(item, "content")];
  if (role === "developer" && text.startsWith(STEERING_HEAD)) return [showPrompt(text)];
  return role === "assistant" ? [text] : [];
}

/** Prompts are taken from events, since the user's messages to the model also hold Codex's own instructions. */
function showEvent(event: unknown): Shown[] {
  switch (textAt(event, "item.type") ?? textAt(event, "type")) {
    case "UserMessage":
      return [showPrompt(contentAt(event, "item.content"))];
    case "user_message":
      return [showPrompt(textAt(event, "message"))];
    case "HookPrompt":
      return [showPrompt(contentAt(event, "item.fragments"))];
    case "turn_aborted":
      return [INTERRUPTED];
    case "task_complete":
      return at(event, "error") ? [`The turn failed: ${textAt(event, "error.message")}`] : [];
    default:
      return [];
  }
}

export function showCodexRecord(entry: unknown): Shown[] {
  const type = textAt(entry, "type");
  if (type === "response_item") return showResponseItem(at(entry, "payload"));
  return type === "event_msg" ? showEvent(at(entry, "payload")) : [];
}
