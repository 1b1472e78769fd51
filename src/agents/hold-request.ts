import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { HoldRequest } from "../broker/worker-api.js";
import { type Acts, anyActs } from "../core/rules/acts.js";
import { actsOfCommands, actsOfEdits } from "../rules/acts.js";
import type { Hook } from "./agent-hooks.js";
import { folderOfCall } from "./call-notes.js";
import { GUARDED, placeOfCall } from "./guarded.js";
import { textAt } from "./json.js";
import { AGENTS } from "./registry.js";
import { callOf, inputOf, summarize, type ToolCall, type Tools } from "./tool-call.js";

/** A screened call's input is cut to this length, since no rule looks at a file's content. */
const SCREENED_CHARACTERS = 256 * 1024;

const UNKNOWN_TOOLS: Tools = { readOnly: [], editedFiles: () => [] };

/** The real path of a file, even if its last parts do not exist yet. Null for a link to nowhere. */
function realPath(path: string): string | null {
  if (existsSync(path)) return realpathSync(path);
  if (existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false })) return null;
  const parent = realPath(dirname(path));
  return parent === null ? null : join(parent, basename(path));
}

function isOrdinaryFile(file: string, from: string, cwd: string): boolean {
  // An agent may expand a leading `~`, or drop a leading `@`.
  const real = /^[~@]|^file:/.test(file) ? null : realPath(resolve(from, file));
  if (real === null) return false;
  const steps = relative(realpathSync(cwd), real).split(sep);
  return !steps.some((step) => step === ".." || GUARDED.has(step.toLowerCase()));
}

function toolsOf({ plan: { adapter } }: Hook): Tools {
  return adapter === "command" ? UNKNOWN_TOOLS : AGENTS[adapter].tools;
}

function actsOf(call: ToolCall, hook: Hook): Acts {
  const tools = toolsOf(hook);
  const place = placeOfCall(folderOfCall(hook), hook.plan.cwd);
  const command = call.tool === tools.shell ? textAt(call.input, "command") : null;
  if (command === null && call.tool === tools.shell) return anyActs(call.tool);
  return command === null
    ? actsOfEdits(call.tool, tools.editedFiles(call), place)
    : actsOfCommands(call.tool, [command], place);
}

function requestFor(hook: Hook): HoldRequest {
  const [call, tools, { cwd }] = [callOf(hook.input), toolsOf(hook), hook.plan];
  const files = tools.editedFiles(call);
  const effect =
    files.length > 0 && files.every((file) => isOrdinaryFile(file, folderOfCall(hook), cwd))
      ? "edit"
      : "external";
  const readActs = (): Acts => actsOf(call, hook);
  return { key: null, effect, summary: summarize(call, tools, cwd), input: inputOf(call), readActs };
}

/** Null for a call that needs no approval. */
export function holdRequestFor(hook: Hook): HoldRequest | null {
  const { tool } = callOf(hook.input);
  return toolsOf(hook).readOnly.includes(tool) || /^mcp__paneward__[a-z]+$/.test(tool)
    ? null
    : requestFor(hook);
}

/**
 * The request for screening a call. Only a shell command can reach a person this way, so only its input is kept whole.
 */
export function screeningRequestFor(hook: Hook): HoldRequest {
  const request = requestFor(hook);
  const isCommand = callOf(hook.input).tool === toolsOf(hook).shell;
  return isCommand ? request : { ...request, input: request.input.slice(0, SCREENED_CHARACTERS) };
}
