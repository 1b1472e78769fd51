import type { ToolCall } from "./tool-call.js";

const OUTPUT_LINES = 8;
const LINE_CHARACTERS = 200;

export const INTERRUPTED = "[The turn was interrupted.]";

/** A part of a readable log. */
export type Shown = string | ToolCall;

export function showCall(tool: string | null, input: unknown): Shown {
  return { tool: tool ?? "tool", input: input ?? {} };
}

/** The start of what a tool gave back. The log itself keeps all of it. */
export function showOutput(output: string | null): string {
  if (!output?.trim()) return "";
  const lines = output.trimEnd().split("\n");
  const shown = lines.slice(0, OUTPUT_LINES).map((line) => `  ${line.slice(0, LINE_CHARACTERS)}`);
  if (lines.length > OUTPUT_LINES) shown.push(`  … ${lines.length - OUTPUT_LINES} more lines`);
  return shown.join("\n");
}

/** What the agent was told, by a person or by paneward. */
export function showPrompt(prompt: string | null): string {
  const lines = prompt?.trim() ? prompt.trim().split("\n") : [];
  return lines.map((line) => `> ${line}`.trimEnd()).join("\n");
}
