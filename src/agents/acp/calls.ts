// Turns the protocol's tool calls into the form that rules, approvals and logs know.

import { resolve } from "node:path";
import { quoteCommand } from "../../core/quote.js";
import { at, listAt, textAt } from "../json.js";
import type { ToolCall } from "../tool-call.js";
import type { Dialect } from "./dialect.js";
import { ACP_TOOLS, EDITORS, SHELL } from "./tools.js";

const CONTEXT_LINES = 3;

/** Each message of a call has only what has changed. `firstTitle` is kept, since some agents name the tool there. */
export function mergeCall(known: object | undefined, update: unknown): object {
  const given = Object.entries(Object(update)).filter(([, value]) => value !== null && value !== undefined);
  const rawInput = [at(known, "rawInput"), at(update, "rawInput")].filter((input) => input !== undefined);
  return {
    firstTitle: textAt(update, "title"),
    ...known,
    ...Object.fromEntries(given),
    rawInput: rawInput.every((input) => typeof input === "object")
      ? Object.assign({}, ...rawInput)
      : rawInput.at(-1),
    _meta: { ...Object(at(known, "_meta")), ...Object(at(update, "_meta")) },
  };
}

function contentOf(toolCall: unknown, type: string): unknown[] {
  return listAt(toolCall, "content").filter((part) => textAt(part, "type") === type);
}

export function outputOf(toolCall: unknown): string {
  return contentOf(toolCall, "content")
    .flatMap((part) => textAt(part, "content.text") ?? [])
    .join("\n");
}

/** Agents give the whole file before and after, of which only the part around the change is kept. */
function changeOf(diff: unknown): object {
  const [oldText, newText] = [textAt(diff, "oldText"), textAt(diff, "newText") ?? ""];
  if (!oldText) return { content: newText };
  const [before, after] = [oldText.split("\n"), newText.split("\n")];
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const around = (lines: string[]): string =>
    lines
      .slice(Math.max(0, head - CONTEXT_LINES), lines.length - Math.max(0, tail - CONTEXT_LINES))
      .join("\n");
  return { old_string: around(before), new_string: around(after) };
}

function editInput(toolCall: unknown, files: string[]): object {
  const diffs = contentOf(toolCall, "diff");
  const changes = diffs.map((diff) => ({ file_path: textAt(diff, "path"), ...changeOf(diff) }));
  if (files.length === 1 && changes.length === 1) return changes[0] as object;
  return { files, changes: changes.length > 0 ? changes : at(toolCall, "rawInput") };
}

function commandIn(rawInput: unknown): string | null {
  const words = listAt(rawInput, "command");
  const isArgv = words.length > 0 && words.every((word) => typeof word === "string");
  return isArgv ? quoteCommand(words) : textAt(rawInput, "command");
}

function toolOf(dialect: Dialect, toolCall: unknown): string {
  const kind = textAt(toolCall, "kind") ?? "other";
  const name = dialect.toolOf?.(toolCall) ?? (kind === "other" ? textAt(toolCall, "name") : null);
  if (name === null) return kind === "execute" ? SHELL : kind;
  if (dialect.thoughts?.includes(name)) return "think";
  // Any tool may be called `search`, and still do anything.
  return [...ACP_TOOLS.readOnly, ...EDITORS, SHELL].includes(name) ? `other_${name}` : name;
}

/** The call, and the folder that its relative paths start from. */
export function describeCall(
  dialect: Dialect,
  toolCall: unknown,
  taskFolder: string,
): ToolCall & { cwd: string } {
  const tool = toolOf(dialect, toolCall);
  const rawInput = at(toolCall, "rawInput");
  const title = textAt(toolCall, "title");
  if (tool === SHELL) {
    const { command, cwd } = dialect.shellOf?.(toolCall) ?? {
      command: commandIn(rawInput),
      cwd: textAt(rawInput, "cwd"),
    };
    const folder = resolve(taskFolder, cwd ?? "");
    // A title is the agent's wording, which no rule may take for the command.
    const input = command === null ? { title, input: rawInput } : { command };
    return { tool, input: folder === resolve(taskFolder) ? input : { ...input, cwd: folder }, cwd: folder };
  }
  const places = [...contentOf(toolCall, "diff"), ...listAt(toolCall, "locations")];
  const files = [...new Set(places.flatMap((place) => textAt(place, "path") ?? []))];
  if (EDITORS.includes(tool) && files.length > 0)
    return { tool, input: editInput(toolCall, files), cwd: taskFolder };
  const hasInput = Object.keys(Object(rawInput)).length > 0;
  const path = files.length === 1 ? { path: files[0] } : {};
  const fields = typeof rawInput === "object" && !Array.isArray(rawInput) ? rawInput : { input: rawInput };
  return { tool, input: { ...path, ...(hasInput ? fields : title !== null && { title }) }, cwd: taskFolder };
}
