import { at, contentAt, listAt, textAt } from "../json.js";
import { INTERRUPTED, type Shown, showCall, showOutput, showPrompt } from "../shown.js";
import { STEERING_HEAD } from "../steering.js";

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

const tagIn = (text: string, name: string): string | null =>
  new RegExp(`<${name}>(.*?)</${name}>`, "s").exec(text)?.[1] ?? null;

/** The UI files its own notices, and slash commands with their output, as the user's words. */
function showUserText(text: string): Shown {
  if (/^<command-(name|message)>/.test(text))
    return showPrompt(`${tagIn(text, "command-name") ?? ""} ${tagIn(text, "command-args") ?? ""}`);
  if (text.startsWith("<task-notification>")) return showOutput(tagIn(text, "summary") ?? text);
  if (text.startsWith("<local-command-stdout>")) return showOutput(tagIn(text, "local-command-stdout"));
  return text.startsWith("[Request interrupted by user") ? INTERRUPTED : showPrompt(text);
}

function showAttachment(attachment: unknown): Shown[] {
  const type = textAt(attachment, "type");
  // What was typed while a turn was under way.
  if (type === "queued_command") return [showUserText(contentAt(attachment, "prompt"))];
  if (type !== "hook_additional_context") return [];
  return listAt(attachment, "content")
    .map(String)
    .filter((text) => textAt(attachment, "hookEvent") === "Stop" || text.startsWith(STEERING_HEAD))
    .map(showPrompt);
}

export function showClaudeRecord(entry: unknown): Shown[] {
  if (at(entry, "isSidechain") === true || at(entry, "isCompactSummary") === true) return [];
  const type = textAt(entry, "type");
  if (type === "attachment") return showAttachment(at(entry, "attachment"));
  const text = contentAt(entry, "message.content");
  // Claude Code writes this filler to close a turn that was cut off, when the session is resumed.
  if (type === "assistant") return text === "No response requested." ? [] : showClaude(entry);
  if (type !== "user" || (at(entry, "isMeta") === true && !text.startsWith("Stop hook feedback:"))) return [];
  const results = listAt(entry, "message.content").filter((block) => textAt(block, "type") === "tool_result");
  return [...results.map((block) => showClaudeBlock(block, false)), showUserText(text)];
}
