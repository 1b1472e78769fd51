// What the hook before a tool call leaves for the hook that is then asked to approve that call.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../core/digest.js";
import { writeWhole } from "../os/files.js";
import type { Hook } from "./agent-hooks.js";
import { textAt } from "./json.js";
import { callOf, inputOf } from "./tool-call.js";

/**
 * A command's note is named by the command alone, since an agent may add its reasons to the input when it asks for
 * approval.
 */
export function noteFile({ attemptDir, input }: Hook, kind: "approved" | "folder"): string {
  const call = callOf(input);
  return join(attemptDir, `${kind}-${sha256(textAt(call.input, "command") ?? inputOf(call)).slice(0, 24)}`);
}

export function noteFolder(hook: Hook): void {
  const folder = textAt(hook.input, "cwd");
  if (folder && callOf(hook.input).tool === hook.agent.losesFolderOf)
    writeWhole(noteFile(hook, "folder"), folder);
}

/** What the relative paths in a call start from. An agent's shell may have left the task's folder. */
export function folderOfCall(hook: Hook): string {
  const file = callOf(hook.input).tool === hook.agent.losesFolderOf ? noteFile(hook, "folder") : null;
  return file && existsSync(file) ? readFileSync(file, "utf8") : (textAt(hook.input, "cwd") ?? hook.plan.cwd);
}
