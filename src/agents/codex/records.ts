import type { ErrorClass } from "../../core/team.js";
import type { Usage } from "../../core/usage.js";
import type { Reading } from "../adapter.js";
import type { ApiError } from "../classify.js";
import { at, isObject, numberAt, textAt } from "../json.js";

const CLASSES: Record<string, ErrorClass> = {
  usage_limit_exceeded: "usage_limit",
  api_key_spend_limit_exceeded: "usage_limit",
  project_spend_limit_exceeded: "usage_limit",
  organization_spend_limit_exceeded: "usage_limit",
  rate_limit_exceeded: "rate_limit",
  unauthorized: "auth",
  internal_server_error: "server_error",
  server_overloaded: "server_error",
  model_not_found: "invalid_request",
  context_window_exceeded: "invalid_request",
  bad_request: "invalid_request",
};

const MINUTE_MS = 60_000;

export function isPrompt(entry: unknown): boolean {
  return (
    textAt(entry, "payload.item.type") === "UserMessage" || textAt(entry, "payload.type") === "user_message"
  );
}

/** Codex gives a limit's end only in words, in local time: "at 2:05 PM", or "at Jan 3rd, 2027 2:05 PM". */
function resetOf(message: string, atMs: number): number | null {
  const found = /try again at (?:(\w+ \d+)\w*(, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message);
  if (!found) return null;
  const day = found[1] ? `${found[1]}${found[2]}` : new Date(atMs).toDateString();
  // The seconds are cut off.
  return Date.parse(`${day} ${found[3]}`) + MINUTE_MS || null;
}

function errorOf(error: unknown, atMs: number): ApiError {
  const message = textAt(error, "message") ?? "Codex gave no reason.";
  const info = at(error, "codex_error_info");
  if (!isObject(info))
    return { message, errorClass: CLASSES[String(info)], retryAtMs: resetOf(message, atMs) };
  // These name a connection that failed, with the status of its last answer if there was one.
  const [kind = "", details] = Object.entries(info)[0] ?? [];
  const status = numberAt(details, "http_status_code");
  return {
    message,
    status,
    errorClass: status === null && /connect|attempts/.test(kind) ? "server_error" : null,
  };
}

/** Codex counts for the whole session, and its input includes what was cached. */
function usageOf(total: unknown, earlier: Usage | null): Usage {
  const cached = numberAt(total, "cached_input_tokens") ?? 0;
  return {
    inputTokens: Math.max(0, (numberAt(total, "input_tokens") ?? 0) - cached - (earlier?.inputTokens ?? 0)),
    outputTokens: Math.max(0, (numberAt(total, "output_tokens") ?? 0) - (earlier?.outputTokens ?? 0)),
    cachedTokens: Math.max(0, cached - (earlier?.cachedTokens ?? 0)),
    costUsd: null,
  };
}

function readRollout(payload: unknown, atMs: number, reading: Reading, earlierUsage: Usage | null): void {
  const type = textAt(payload, "type") ?? "";
  if (type === "reasoning" || type.endsWith("_call") || textAt(payload, "role") === "assistant") {
    reading.replied = true;
    if (textAt(payload, "name") === "request_user_input") reading.askedAtMs = atMs;
  } else if (type.endsWith("_call_output")) {
    reading.askedAtMs = null;
  } else if (type === "task_started") {
    Object.assign(reading, { finalText: null, error: null, gaveUp: false, askedAtMs: null });
  } else if (type === "turn_aborted") {
    reading.interruptedAtMs = atMs;
  } else if (type === "token_count" && at(payload, "info.total_token_usage")) {
    reading.usage = usageOf(at(payload, "info.total_token_usage"), earlierUsage);
  } else if (type === "task_complete" && at(payload, "error")) {
    Object.assign(reading, { error: errorOf(at(payload, "error"), atMs), gaveUp: true });
  }
}

export function codexReader(reading: Reading, earlierUsage: Usage | null): (entry: unknown) => void {
  let lastMessage = "";
  return (entry) => {
    const type = textAt(entry, "type");
    if (type === "event_msg" || type === "response_item") {
      readRollout(at(entry, "payload"), Date.parse(textAt(entry, "timestamp") ?? ""), reading, earlierUsage);
    } else if (type === "item.completed" && textAt(entry, "item.type") === "agent_message") {
      lastMessage = textAt(entry, "item.text") ?? "";
    } else if (type === "turn.completed") {
      Object.assign(reading, { finalText: lastMessage, usage: usageOf(at(entry, "usage"), earlierUsage) });
    } else if (type === "turn.failed") {
      // Only this line means failure: lines of type `error` are warnings and retries.
      reading.error ??= { message: textAt(entry, "error.message") ?? "Codex gave no reason." };
    }
  };
}
