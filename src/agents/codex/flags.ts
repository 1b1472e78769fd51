import { quoteCommand } from "../../core/quote.js";
import { patienceSeconds, screeningCommand } from "../adapter.js";
import type { AgentAttempt } from "../host.js";
import { isObject } from "../json.js";

export const CODEX = { title: "Codex", versionsTried: "0.177.3" };

const HOOK_EVENTS = ["SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop"];

/**
 * The hooks whose answer is added to the conversation. Codex shortens that answer unless `additionalContextLimit` is 0.
 */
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

/** paneward's hooks, each as its event and its command. */
export function hooksOf(attempt: AgentAttempt): [event: string, command: string][] {
  const command = quoteCommand([...attempt.paneward, "hook"]);
  const always = HOOK_EVENTS.map((event): [string, string] => [event, command]);
  return [...always, ["PreToolUse", screeningCommand(attempt)]];
}

export function hookFlags(attempt: AgentAttempt): string[] {
  return hooksOf(attempt).flatMap(([event, command]) => {
    const hook = { type: "command", command, timeout: patienceSeconds(attempt) };
    // Without deny rules or a budget, `PreToolUse` is needed only to learn the folder in which a patch applies.
    const only =
      event === "PreToolUse" && !attempt.screens && !attempt.hasBudget ? { matcher: "apply_patch" } : {};
    return setting(`hooks.${event}`, [
      { ...only, hooks: [ADDS_CONTEXT.includes(event) ? { ...hook, additionalContextLimit: 0 } : hook] },
    ]);
  });
}
