import type { AgentFailure } from "../core/agent-signals.js";
import { type AgentDefinition, ERROR_CLASSES, type ErrorClass } from "../core/team.js";
import { textAt } from "./json.js";

/** An error as an agent reports it. Only the message is always there. */
export interface ApiError {
  message: string;
  errorClass?: ErrorClass | null;
  status?: number | null;
  retryAtMs?: number | null;
}

const MESSAGE_CHARACTERS = 1000;

// Not plain "usage limit": Claude Code words a rate limit as "(not your usage limit)".
const USAGE_LIMIT =
  /usage.limit.(?:has been )?(?:reached|exceeded)|(?:hit|reached) your [\w -]{0,30}limit|out of (?:usage|credits)|insufficient.quota|exceeded your current quota|exhausted your (?:daily )?quota|daily quota|credit balance is too low/i;

/** What follows a count, or the left side of a failed assertion. */
const NO_UNIT = "(?! ?(?:(?:ms|bytes|tokens|lines|files|tests|errors|problems)\\b|[!=]=))";

/** A number counts only on its own, and not in a path, a position, an id or a duration. */
function status(codes: string): string {
  return `(?<![\\w./#-]|\\w:|line )(?:${codes})(?![\\w/-]|[.:,]\\d)${NO_UNIT}`;
}

/** For numbers that are too common to count without a word before them, or HTTP's own after them. */
function namedStatus(codes: string): string {
  const named = `(?:status|code|http(?:/[\\d.]+)?|(?:\\b|api|http)error)\\W{1,4}(?:${codes})\\b(?![.,]\\d)${NO_UNIT}`;
  return `${named}|\\b(?:${codes}):? (?:client error|server error|bad request|unauthorized|not found|request time-?out)`;
}

const PHRASES: [ErrorClass, RegExp][] = [
  ["usage_limit", USAGE_LIMIT],
  [
    "auth",
    new RegExp(
      `not logged in|not authenticated|(?:invalid|incorrect|missing|no).(?:x-)?api.key|api key not valid|authentication.(?:failed|error|required)|please (?:run /?)?(?:log|sign) ?in|${namedStatus("401")}`,
      "i",
    ),
  ],
  ["rate_limit", new RegExp(`rate.?limit|too many requests|resource.exhausted|${status("429")}`, "i")],
  [
    "server_error",
    new RegExp(
      `overloaded|internal server error|service unavailable|bad gateway|gateway time-?out|api error: connection|^connection error|${namedStatus("408|5\\d\\d")}`,
      "im",
    ),
  ],
  [
    "invalid_request",
    new RegExp(
      `model.not.found|unknown model|model \\S+ (?:is )?not found|prompt is too long|context.(?:length|window).exceeded|invalid_request_error|${namedStatus("40[04]")}`,
      "i",
    ),
  ],
];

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
  return configuredClass(text, errors) ?? PHRASES.find(([, phrase]) => phrase.test(text))?.[0] ?? null;
}

const UNIT_MS: Record<string, number> = { ms: 1, mi: 60_000, m: 60_000, h: 3_600_000, ho: 3_600_000 };

/** Reads "retry after 90 seconds", "Retry-After: 30" and "try again in 1m30s". */
function retryAtOfText(text: string, nowMs: number): number | null {
  const wait =
    /(?:retry.after|(?:retry|try again) in)\W{1,3}((?:\d+(?:\.\d+)? ?(?:ms|s|m|h)?[a-z]* ?)+)/i.exec(
      text,
    )?.[1];
  if (!wait) return null;
  let waitMs = 0;
  for (const [, amount, unit = ""] of wait.toLowerCase().matchAll(/([\d.]+) ?([a-z]*)/g)) {
    waitMs += Number(amount) * (unit.startsWith("milli") ? 1 : (UNIT_MS[unit.slice(0, 2)] ?? 1000));
  }
  return nowMs + Math.ceil(waitMs);
}

/** What the headers of a refusal add to it. */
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
  const errorClass =
    configuredClass(message, errors) ??
    // A spent allowance comes with the same status as a rate limit or a bad request.
    (USAGE_LIMIT.test(message) ? "usage_limit" : null) ??
    error.errorClass ??
    classOfStatus(error.status) ??
    classOfText(message, errors);
  return { ...failure(message, errorClass), retryAtMs: error.retryAtMs ?? retryAtOfText(message, nowMs) };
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
  return { ...found, retryAtMs: retryAtOfText(output.slice(output.lastIndexOf(telling)), nowMs) };
}
