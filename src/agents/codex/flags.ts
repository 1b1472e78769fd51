import { quoteCommand } from "../../core/quote.js";
import { patienceSeconds } from "../adapter.js";
import type { AgentAttempt } from "../host.js";
import { isObject } from "../json.js";

export const CODEX = { title: "Codex", versionsTried: "0.177.3" };

const HOOK_EVENTS = ["SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop"];

/** The hooks whose answer is added to the conversation. Codex shortens it unless the limit is 0. */
const ADDS_CONTEXT = ["UserPromptSubmit", "PostToolUse"];

function toToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(toToml).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  return `{${Object.entries(value).map(([key, inner]) => `${toToml(key)}=${toToml(inner)}`)}}`;
}

/** Sets a key of Codex's configuration for one invocation. */
export function setting(key: string, value: unknown): string[] {
  return ["-c", `${key}=${toToml(value)}`];
}

export function hookCommand(attempt: AgentAttempt): string {
  return quoteCommand([...attempt.paneward, "hook"]);
}

export function hookEvents({ hasBudget }: AgentAttempt): string[] {
  return [...HOOK_EVENTS, ...(hasBudget ? ["PreToolUse"] : [])];
}

export function hookFlags(attempt: AgentAttempt): string[] {
  const hook = { type: "command", command: hookCommand(attempt), timeout: patienceSeconds(attempt) };
  return hookEvents(attempt).flatMap((event) =>
    setting(`hooks.${event}`, [
      { hooks: [ADDS_CONTEXT.includes(event) ? { ...hook, additionalContextLimit: 0 } : hook] },
    ]),
  );
}
