import { at, textAt } from "./json.js";

export interface ToolCall {
  tool: string;
  input: unknown;
}

/** What an agent's own tools do. */
export interface Tools {
  readOnly: string[];
  /** The tool whose `command` is a line for a shell. */
  shell?: string;
  /** The tools for which the agent runs no hook. */
  unseen?: string[];
  /** The files that a call edits. Empty unless the call does nothing but edit files. */
  editedFiles(call: ToolCall): string[];
}

const SUMMARY_CHARACTERS = 200;

export function callOf(hookInput: unknown): ToolCall {
  return { tool: textAt(hookInput, "tool_name") ?? "", input: at(hookInput, "tool_input") ?? {} };
}

/** For an agent whose editing tools take the file as an argument. */
export function filesNamedBy(...editors: string[]): Tools["editedFiles"] {
  return ({ tool, input }) =>
    editors.includes(tool)
      ? ["file_path", "notebook_path", "path"].flatMap((key) => textAt(input, key) ?? [])
      : [];
}

/** A path with the leading `folder` removed. The path is not normalised, since `link/..` may lead anywhere. */
export function withinFolder(path: string, folder: string | undefined): string {
  return folder !== undefined && path.startsWith(`${folder}/`)
    ? path.slice(folder.length).replace(/^\/+/, "")
    : path;
}

/** One line that says what a call does. Edited files are named from `cwd`. */
export function summarize(call: ToolCall, { editedFiles }: Tools, cwd?: string): string {
  const named = ["command", "file_path", "path", "url", "pattern"].map((key) => textAt(call.input, key));
  const files = editedFiles(call).map((file) => withinFolder(file, cwd));
  const subject = files.join(", ") || (named.find(Boolean) ?? JSON.stringify(call.input));
  const line = `${call.tool}: ${subject}`.replaceAll("\n", " ⏎ ");
  return line.length > SUMMARY_CHARACTERS ? `${line.slice(0, SUMMARY_CHARACTERS)}…` : line;
}

export function inputOf({ tool, input }: ToolCall): string {
  return `${tool} ${JSON.stringify(input)}`;
}
