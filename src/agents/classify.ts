import type { AgentFailure } from "../core/agent-signals.js";
import { withinDates } from "../core/format.js";
import { type AgentDefinition, ERROR_CLASSES, type ErrorClass } from "../core/team.js";
import { textAt } from "./json.js";
import { retryAtOfText } from "./retry-time.js";
import { AUTH, USAGE_LIMIT, WORDINGS } from "./wordings.js";

/** An error as an agent reports it. Only the message is always there. */
export interface ApiError {
  message: string;
  errorClass?: ErrorClass | null;
  status?: number | null;
  retryAtMs?: number | null;
}

const MESSAGE_CHARACTERS = 1000;

/** JSON has no word for an endless wait, and would record it as none. */
const recordable = (atMs: number | null): number | null => (atMs === null ? null : withinDates(atMs));

function classOfStatus(code: number | null | undefined): ErrorClass | null {
  if (!code || code < 400) return null;
  if (code === 429) return "rate_limit";
  if (code === 408 || code >= 500) return "server_error";
  if (code === 401 || code === 403) return "auth";
  return code === 402 ? "usage_limit" : "invalid_request";
}

function configuredClass(text: string, errors: AgentDefinition["errors"]): ErrorClass | null {
  const lower = text.toLowerCase();
  return (
    ERROR_CLASSES.find((name) => errors[name]?.some((phrase) => lower.includes(phrase.toLowerCase()))) ?? null
  );
}

/** The team's own phrases come first, so that they can correct any built-in judgement. */
function classOfText(text: string, errors: AgentDefinition["errors"]): ErrorClass | null {
  return configuredClass(text, errors) ?? WORDINGS.find(([, phrase]) => phrase.test(text))?.[0] ?? null;
}

/** Adds what the API's response headers say to an error: a usage limit, or the time at which to retry. */
export function withHeaders(error: ApiError, headers: unknown, atMs: number): ApiError {
  const reset = Number(textAt(headers, "anthropic-ratelimit-unified-reset"));
  if (reset && textAt(headers, "anthropic-ratelimit-unified-status") === "rejected") {
    return { ...error, errorClass: "usage_limit", retryAtMs: reset * 1000 };
  }
  const after = textAt(headers, "retry-after");
  if (!after) return error;
  const retryAtMs = /^[\d.]+$/.test(after) ? atMs + Number(after) * 1000 : Date.parse(after);
  return Number.isFinite(retryAtMs) ? { ...error, retryAtMs } : error;
}

export function failure(message: string, errorClass: ErrorClass | null = null): AgentFailure {
  const short = message.length > MESSAGE_CHARACTERS ? `${message.slice(0, MESSAGE_CHARACTERS)}…` : message;
  return { errorClass, message: short, retryAtMs: null };
}

export function classifyError(
  error: ApiError,
  errors: AgentDefinition["errors"],
  nowMs: number,
): AgentFailure {
  const { message } = error;
  const given = error.errorClass ?? classOfStatus(error.status);
  const errorClass =
    configuredClass(message, errors) ??
    // A spent allowance comes with the same status as a rate limit or a bad request.
    (USAGE_LIMIT.test(message) ? "usage_limit" : null) ??
    // A missing login may also come as a bad request. It counts as `auth`, since another agent can still do the task.
    (given === "invalid_request" && AUTH.test(message) ? "auth" : given) ??
    classOfText(message, errors);
  return {
    ...failure(message, errorClass),
    retryAtMs: recordable(error.retryAtMs ?? retryAtOfText(message, nowMs)),
  };
}

/** Classifies a failed exit by what it printed. The last line with a known phrase decides. */
export function classifyOutput(
  summary: string,
  output: string,
  errors: AgentDefinition["errors"],
  nowMs: number,
): AgentFailure {
  const lines = output
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const telling =
    lines.findLast((line) => configuredClass(line, errors) ?? USAGE_LIMIT.test(line)) ??
    lines.findLast((line) => classOfText(line, errors));
  if (telling === undefined) return failure(lines.length > 0 ? `${summary}: ${lines.at(-1)}` : `${summary}.`);
  const found = failure(`${summary}: ${telling}`, classOfText(telling, errors));
  return {
    ...found,
    retryAtMs: recordable(retryAtOfText(output.slice(output.lastIndexOf(telling)), nowMs)),
  };
}
