import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { HoldRequest } from "../broker/worker-api.js";
import type { Plan } from "./plan.js";
import { AGENTS } from "./registry.js";
import { inputOf, summarize, type ToolCall, type Tools } from "./tool-call.js";

/** A file in one of these can make a program run, or change what is allowed, whichever agent writes it. */
const GUARDED = new Set([".git", ".paneward", ...Object.values(AGENTS).flatMap(({ guarded }) => guarded)]);

const UNKNOWN_TOOLS: Tools = { readOnly: [], editedFiles: () => [] };

/** Where a path leads, though its end need not exist. Null for a link to nowhere. */
function realPath(path: string): string | null {
  if (existsSync(path)) return realpathSync(path);
  if (existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false })) return null;
  const parent = realPath(dirname(path));
  return parent === null ? null : join(parent, basename(path));
}

function isOrdinaryFile(file: string, cwd: string): boolean {
  // An agent may expand a leading `~`, or drop a leading `@`.
  const real = /^[~@]|^file:/.test(file) ? null : realPath(resolve(cwd, file));
  if (real === null) return false;
  const steps = relative(realpathSync(cwd), real).split(sep);
  return !steps.some((step) => step === ".." || GUARDED.has(step.toLowerCase()));
}

/** Null for a call that needs no approval. */
export function holdRequestFor(call: ToolCall, { adapter, cwd }: Plan): HoldRequest | null {
  const tools = adapter === "command" ? UNKNOWN_TOOLS : AGENTS[adapter].tools;
  if (tools.readOnly.includes(call.tool) || /^mcp__paneward__[a-z]+$/.test(call.tool)) return null;
  const files = tools.editedFiles(call);
  const effect = files.length > 0 && files.every((file) => isOrdinaryFile(file, cwd)) ? "edit" : "external";
  return { key: null, effect, summary: summarize(call, tools, cwd), input: inputOf(call) };
}
