import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { CallEffect, HoldRequest } from "../broker/worker-api.js";
import { at, textAt } from "./json.js";

export interface ToolCall {
  tool: string;
  input: unknown;
}

const READ_ONLY = new Set([
  "Read",
  "Glob",
  "Grep",
  "LS",
  "NotebookRead",
  "view_image",
  "read",
  "grep",
  "find",
  "ls",
]);
const EDITS = new Set(["Edit", "MultiEdit", "Write", "NotebookEdit", "edit", "write"]);

/** A file in one of these can make a program run, or change what is allowed. */
const GUARDED = new Set([".git", ".paneward", ".claude", ".codex", ".pi", ".mcp.json"]);

const SUMMARY_CHARACTERS = 200;

export function callOf(hookInput: unknown): ToolCall {
  return { tool: textAt(hookInput, "tool_name") ?? "", input: at(hookInput, "tool_input") ?? {} };
}

export function needsNoApproval({ tool }: ToolCall): boolean {
  return READ_ONLY.has(tool) || /^mcp__paneward__[a-z]+$/.test(tool);
}

function editedFiles({ tool, input }: ToolCall): string[] {
  if (tool === "apply_patch") {
    const headers = (textAt(input, "command") ?? "").matchAll(/^\s*\*\*\* (?:\w+ File|Move to): (.+)$/gm);
    return [...headers].map(([, file = ""]) => file.trim());
  }
  return EDITS.has(tool)
    ? ["file_path", "notebook_path", "path"].flatMap((key) => textAt(input, key) ?? [])
    : [];
}

/** Where a path leads, though its end need not exist. Null for a link to nowhere. */
function realPath(path: string): string | null {
  if (existsSync(path)) return realpathSync(path);
  if (existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false })) return null;
  const parent = realPath(dirname(path));
  return parent === null ? null : join(parent, basename(path));
}

function isOrdinaryFile(file: string, cwd: string): boolean {
  // pi expands a leading `~`, and drops a leading `@`.
  const real = /^[~@]|^file:/.test(file) ? null : realPath(resolve(cwd, file));
  if (real === null) return false;
  const steps = relative(realpathSync(cwd), real).split(sep);
  return !steps.some((step) => step === ".." || GUARDED.has(step.toLowerCase()));
}

function effectOf(call: ToolCall, cwd: string): CallEffect {
  const files = editedFiles(call);
  return files.length > 0 && files.every((file) => isOrdinaryFile(file, cwd)) ? "edit" : "external";
}

/** One line that says what a call does. */
export function summarize(call: ToolCall): string {
  const named = ["command", "file_path", "path", "url", "pattern"].map((key) => textAt(call.input, key));
  const subject = editedFiles(call).join(", ") || (named.find(Boolean) ?? JSON.stringify(call.input));
  const line = `${call.tool}: ${subject}`.replaceAll("\n", " ⏎ ");
  return line.length > SUMMARY_CHARACTERS ? `${line.slice(0, SUMMARY_CHARACTERS)}…` : line;
}

export function inputOf({ tool, input }: ToolCall): string {
  return `${tool} ${JSON.stringify(input)}`;
}

export function holdRequestFor(call: ToolCall, cwd: string): HoldRequest {
  return { key: null, effect: effectOf(call, cwd), summary: summarize(call), input: inputOf(call) };
}
