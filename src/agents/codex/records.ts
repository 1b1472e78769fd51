import type { ErrorClass } from "../../core/team.js";
import { parseObject } from "../../wire/lines.js";
import type { Reading } from "../adapter.js";
import type { ApiError } from "../classify.js";
import { at, contentAt, isObject, numberAt, textAt, timeAt } from "../json.js";
import { PROMPT_REFUSED } from "./refusal.js";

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
  // Codex cuts the seconds off, so a minute is added.
  return Date.parse(`${day} ${found[3]}`) + MINUTE_MS || null;
}

function errorOf(error: unknown, atMs: number): ApiError {
  const message = textAt(error, "message") ?? "Codex gave no reason.";
  const info = at(error, "codex_error_info");
  if (!isObject(info))
    return { message, errorClass: CLASSES[String(info)], retryAtMs: resetOf(message, atMs) };
  // An object here names a connection that failed, with the HTTP status of its last answer if there was one.
  const [kind = "", details] = Object.entries(info)[0] ?? [];
  const status = numberAt(details, "http_status_code");
  return {
    message,
    status,
    errorClass: status === null && /connect|attempts/.test(kind) ? "server_error" : null,
  };
}

/** What the reader remembers from line to line. */
interface Memory {
  /** Whether the turn has a prompt, a reply or a compaction in it. */
  turnHasWork: boolean;
  /** The objective of a goal that the model has set, while Codex starts turn after turn for it. */
  openGoal: string | null;
  lastMessage: string;
}

function readToolOutput(payload: unknown, memory: Memory): void {
  const output = textAt(payload, "output");
  const goal = output?.startsWith('{"goal"') ? at(parseObject(output), "goal") : undefined;
  if (goal !== undefined)
    memory.openGoal = textAt(goal, "status") === "active" ? textAt(goal, "objective") : null;
}

function readTurnEnd(payload: unknown, atMs: number, reading: Reading, memory: Memory): void {
  if (at(payload, "error"))
    Object.assign(reading, { error: errorOf(at(payload, "error"), atMs), gaveUp: true });
  else if (memory.turnHasWork) reading.rest = { atMs, isCertain: memory.openGoal === null };
  else reading.halted = PROMPT_REFUSED;
}

function readRollout(payload: unknown, atMs: number, reading: Reading, memory: Memory): void {
  const type = textAt(payload, "type") ?? "";
  if (type === "reasoning" || type.endsWith("_call") || textAt(payload, "role") === "assistant") {
    reading.replied = true;
    reading.lastReply = (type === "message" && contentAt(payload, "content")) || null;
    memory.turnHasWork = true;
    if (textAt(payload, "name") === "request_user_input") reading.askedAtMs = atMs;
  } else if (type.endsWith("_call_output")) {
    reading.askedAtMs = null;
    readToolOutput(payload, memory);
  } else if (type === "task_started") {
    Object.assign(reading, {
      finalText: null,
      error: null,
      gaveUp: false,
      askedAtMs: null,
      rest: null,
      halted: null,
    });
    memory.turnHasWork = false;
  } else if (textAt(payload, "item.type") === "HookPrompt") {
    // A reply's time is not used for this. Lines are dated as they are written, so a reply may be dated after the Stop
    // hook that follows it.
    reading.activeAtMs = atMs;
  } else if (type === "turn_aborted") {
    reading.interruptedAtMs = atMs;
  } else if (type === "task_complete") {
    readTurnEnd(payload, atMs, reading, memory);
  }
}

export function codexReader(reading: Reading): (entry: unknown) => void {
  const memory: Memory = { turnHasWork: false, openGoal: null, lastMessage: "" };
  return (entry) => {
    const type = textAt(entry, "type");
    if (isPrompt(entry) || type === "compacted") {
      memory.turnHasWork = true;
    } else if (type === "event_msg" || type === "response_item") {
      readRollout(at(entry, "payload"), timeAt(entry, "timestamp"), reading, memory);
    } else if (type === "item.completed" && textAt(entry, "item.type") === "agent_message") {
      memory.lastMessage = textAt(entry, "item.text") ?? "";
    } else if (type === "turn.completed") {
      reading.finalText = memory.lastMessage;
      // `codex exec` exits after one turn, whatever is left of a goal.
      if (memory.openGoal !== null)
        reading.halted = `Codex exited before it reached its goal: ${memory.openGoal}`;
    } else if (type === "turn.failed") {
      // Only this line means failure: lines of type `error` are warnings and retries.
      reading.error ??= { message: textAt(entry, "error.message") ?? "Codex gave no reason." };
    }
  };
}
