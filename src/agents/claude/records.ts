import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { ErrorClass } from "../../core/team.js";
import { parseObject } from "../../wire/lines.js";
import type { Adapter, Reading } from "../adapter.js";
import type { ApiError } from "../classify.js";
import { excerpt } from "../excerpt.js";
import { readEnd } from "../files.js";
import { at, contentAt, listAt, numberAt, textAt, timeAt } from "../json.js";
import { isReply } from "./usage.js";

const CLASSES: Record<string, ErrorClass> = {
  rate_limit: "rate_limit",
  overloaded: "server_error",
  server_error: "server_error",
  billing_error: "usage_limit",
  authentication_failed: "auth",
  model_not_found: "invalid_request",
  invalid_request: "invalid_request",
};

const STATUS_FILE_BYTES = 64 * 1024;

const HOOK_CHARACTERS = 600;

/** The transcript spells in camelCase what stdout spells in snake_case. */
function errorOf(entry: unknown): ApiError {
  const limit = at(entry, "quotaLimits") ?? at(entry, "api_error_params.rate_limit_info");
  // A plain 429 is "rejected" too, but has no time of reset.
  const resetsAt = textAt(limit, "status") === "rejected" ? numberAt(limit, "resetsAt") : null;
  return {
    message: contentAt(entry, "message.content"),
    errorClass: resetsAt === null ? CLASSES[textAt(entry, "error") ?? ""] : "usage_limit",
    status: numberAt(entry, "apiErrorStatus") ?? numberAt(entry, "api_error_status"),
    retryAtMs: resetsAt === null ? null : resetsAt * 1000,
  };
}

/** What a hook said as it ended a turn before the model's answer. */
function haltIn(entry: unknown): string | null {
  if (at(entry, "preventContinuation") === true || at(entry, "prevent_continuation") === true)
    return excerpt(
      textAt(entry, "content")?.split("\nOriginal prompt:")[0] ?? "A hook refused the prompt.",
      HOOK_CHARACTERS,
    );
  const stop = at(entry, "attachment");
  if (textAt(stop, "type") !== "hook_stopped_continuation" || textAt(stop, "hookEvent") === "Stop")
    return null;
  return excerpt(
    `A ${textAt(stop, "hookName")} hook stopped the turn: ${textAt(stop, "message")}`,
    HOOK_CHARACTERS,
  );
}

/** Why a turn ended with its work undone, although the result line calls it a success. `said` is a hook's reason. */
function haltOfResult(entry: unknown, replied: boolean, said: string | null): string | null {
  const reason = textAt(entry, "terminal_reason") ?? "";
  if (/^(hook_stopped|aborted_|tool_deferred)/.test(reason))
    return said ?? `The turn was cut short (${reason}).`;
  if (replied || numberAt(entry, "duration_api_ms")) return null;
  return said ?? `The model was never called: ${excerpt(textAt(entry, "result") ?? "", HOOK_CHARACTERS)}`;
}

function readResult(entry: unknown, reading: Reading, hookSaid: string | null): void {
  const text = textAt(entry, "result");
  // The subtype is "success" after an API error too.
  if (at(entry, "is_error") !== true) {
    Object.assign(reading, { finalText: text ?? "", error: null });
    reading.halted = haltOfResult(entry, reading.replied, hookSaid);
    reading.refusedCalls ||= listAt(entry, "permission_denials").length > 0;
    return;
  }
  const message =
    text || listAt(entry, "errors").join("; ") || (textAt(entry, "subtype") ?? "It gave no reason.");
  reading.finalText = null;
  reading.error ??= { message, status: numberAt(entry, "api_error_status") };
}

/** Gives a function that follows whether the agent has come to rest. */
function restReader(reading: Reading): (entry: unknown) => void {
  /** Prompts that wait for the turn's end, such as the news that a background command has ended. */
  let queued = 0;
  /** When a prompt last left the queue. That is recorded before the end of the turn that the prompt waited for. */
  let dequeuedAtMs = 0;
  let heardAtMs = 0;
  let isSentBack = false;
  return (entry) => {
    const type = textAt(entry, "subtype") ?? textAt(entry, "type");
    const atMs = timeAt(entry, "timestamp");
    if (type === "queue-operation") {
      const operation = textAt(entry, "operation");
      queued = operation === "popAll" ? 0 : Math.max(0, queued + (operation === "enqueue" ? 1 : -1));
      if (operation === "dequeue") dequeuedAtMs = atMs;
    } else if (type === "assistant" || type === "user") {
      reading.rest = null;
      isSentBack = type === "user";
      if (isSentBack) heardAtMs = atMs;
    } else if (type === "turn_duration") {
      reading.rest = { atMs, isCertain: queued === 0 && dequeuedAtMs <= heardAtMs };
    } else if (
      type === "stop_hook_summary" &&
      !isSentBack &&
      listAt(entry, "hookAdditionalContext").length === 0
    ) {
      // A headless transcript has no `turn_duration` line, so this is its only sign of rest.
      reading.rest = { atMs, isCertain: false };
    }
  };
}

export function claudeReader(reading: Reading): (entry: unknown) => void {
  const readRest = restReader(reading);
  let hookSaid: string | null = null;
  return (entry) => {
    if (at(entry, "isSidechain") === true || textAt(entry, "parent_tool_use_id") !== null) return;
    readRest(entry);
    const type = textAt(entry, "type");
    const halt = haltIn(entry);
    if (halt !== null) {
      reading.halted = hookSaid = halt;
    } else if (isReply(entry)) {
      Object.assign(reading, {
        replied: true,
        lastReply:
          (textAt(entry, "message.stop_reason") === "end_turn" && contentAt(entry, "message.content")) ||
          null,
        activeAtMs: timeAt(entry, "timestamp"),
        error: null,
        halted: null,
      });
    } else if (type === "assistant" && textAt(entry, "error") !== null) {
      reading.error = errorOf(entry);
    } else if (type === "result") {
      readResult(entry, reading, hookSaid);
    } else if (
      type === "user" &&
      contentAt(entry, "message.content").startsWith("[Request interrupted by user")
    ) {
      reading.interruptedAtMs = timeAt(entry, "timestamp") || null;
    } else if (type === "user" && textAt(entry, "promptSource") !== null) {
      reading.halted = null;
    }
  };
}

/**
 * Reads Claude Code's status files. Esc before the model's first word fires no hook and leaves nothing in the
 * transcript.
 */
export const claudeStatus: Adapter["status"] = {
  folder: (recordFile) => join(recordFile, "../../../sessions"),
  idleSinceMs(folder, sessionId) {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
    // An earlier attempt that was killed leaves its file behind, so the newest is the one that counts.
    const [newest] = names
      .map((name) => parseObject(readEnd(join(folder, name), STATUS_FILE_BYTES)))
      .filter((status) => textAt(status, "sessionId") === sessionId)
      .sort((a, b) => (numberAt(b, "startedAt") ?? 0) - (numberAt(a, "startedAt") ?? 0));
    return textAt(newest, "status") === "idle" ? numberAt(newest, "statusUpdatedAt") : null;
  },
};
