import { expect, test } from "vitest";
import { classifyError, classifyOutput, withHeaders } from "../../src/agents/classify.js";

const classOf = (output, errors = {}) => classifyOutput("It failed", output, errors, 0).errorClass;

test.each([
  ["Error: usage limit reached", "usage_limit"],
  ["You’ve hit your usage limit.", "usage_limit"],
  ["429 insufficient_quota", "usage_limit"],
  ["Rate limit exceeded", "rate_limit"],
  ["HTTP 429", "rate_limit"],
  ["error: 429.", "rate_limit"],
  ['{"code":429}', "rate_limit"],
  ["429: limiting requests (not your usage limit)", "rate_limit"],
  ["Not logged in", "auth"],
  ["Invalid API key", "auth"],
  ["API Error: 529 Overloaded", "server_error"],
  ["status: 503", "server_error"],
  ["unknown model gpt-0", "invalid_request"],
  ["    at run (/src/main.js:429:7)", null],
  ['File "x.py", line 429', null],
  ["took 429 ms for 14290 files", null],
  ["500 tests failed", null],
  ["error: 500 tests failed", null],
  ["error 404.5 is out of range", null],
  ["error TS5023: unknown option", null],
  ["Error: 400 Bad Request", "invalid_request"],
  ["HTTP Error 404: Not Found", "invalid_request"],
  ["400 Client Error: Bad Request for url", "invalid_request"],
  ["curl: (22) The requested URL returned error: 404", "invalid_request"],
  ["401 Unauthorized", "auth"],
  ["408 Request Timeout", "server_error"],
  ["AssertionError: 500 != 200", null],
  ["AssertionError [ERR_ASSERTION]: 429 == 200", null],
  ["KeyError: 404", null],
  ["APIError: 500", "server_error"],
  ["Error 502", "server_error"],
  ["< HTTP/1.1 503", "server_error"],
  ["error: unauthorized", "auth"],
  ["Unauthorized", "auth"],
  ["login required", "auth"],
  ["OAuth token has been revoked", "auth"],
  ["Your refresh token has expired. Please log out and sign in again.", "auth"],
  ["FAIL rejects unauthorized users", null],
  ["stream disconnected before completion: stream closed before response.completed", "server_error"],
  ["cp: Disk quota exceeded", null],
  ["429 Quota exceeded for quota metric 'Requests' and limit 'Requests per minute'", "rate_limit"],
  ["You have hit your rate limit", "rate_limit"],
])("a failed exit that prints %j is %s", (output, errorClass) => {
  expect(classOf(output)).toBe(errorClass);
});

test.each([
  "usage quota exceeded",
  "usage exhausted",
  "insufficient credit",
  "You're out of extra usage",
  "You've hit your channel's monthly spend limit",
  "Your usage allocation has been disabled by your admin",
  "You have reached your specified API usage limits.",
  "Quota exceeded. Check your plan and billing details.",
  "Your included usage is exhausted.",
  "Your workspace is out of credits.",
  "You hit your spend cap set in your workspace.",
  "This project has reached its spend limit.",
  "To use Codex with your ChatGPT plan, upgrade to Plus",
  "Insufficient Balance",
  "Your team has either used all available credits or reached its monthly spending limit.",
  "Credits exhausted",
  "Budget has been exceeded",
  "The key is out of budget",
  '{"type":"FreeUsageLimitError"}',
  "Monthly Google AI Ultra allowance reached",
])("%j is a spent plan, whatever the status", (message) => {
  const classes = [400, 403, 429, 500].map((status) => classifyError({ message, status }, {}, 0).errorClass);
  expect(new Set([...classes, classOf(message)])).toEqual(new Set(["usage_limit"]));
});

test("the team's phrases are plain text in any case, and beat the built-in ones", () => {
  expect(classOf("429: Plan (PRO) is spent", { usage_limit: ["plan (pro) is spent"] })).toBe("usage_limit");
  expect(classOf("anything", { auth: [".*"] })).toBeNull();
});

test("the last telling line decides, and is the message", () => {
  expect(classifyOutput("It failed", "rate limit, retrying\ninvalid api key\nbye", {}, 0)).toEqual({
    errorClass: "auth",
    message: "It failed: invalid api key",
    retryAtMs: null,
  });
});

test.each([
  [408, "server_error"],
  [429, "rate_limit"],
  [502, "server_error"],
  [401, "auth"],
  [400, "invalid_request"],
  [404, "invalid_request"],
])("status %i is %s", (status, errorClass) => {
  expect(classifyError({ message: "No.", status }, {}, 0).errorClass).toBe(errorClass);
});

test.each([
  ["Rate limit. Retry-After: 90", 90_000],
  ["Rate limit. Try again in 1m30s.", 90_000],
  ["Rate limit, retry after 2 minutes", 120_000],
  ["Rate limit. Please retry in 250ms", 250],
  ["Rate limit. Try again in 2 days.", 172_800_000],
  ["Rate limit. Try again in 1 day, 2 hours and 3 minutes.", 93_780_000],
  ["Rate limit. Try again in 1 week", 604_800_000],
  ["Rate limit. Try again in 1 month", 2_592_000_000],
  ["Rate limit. Try again in about an hour", 3_600_000],
  ["Rate limit. Try again in 20 seconds, 429 Too Many Requests", 20_000],
  ["Usage exhausted. Resets in 13h 59m", 50_340_000],
  ["Usage exhausted. You will regain access on 1970-01-02 at 00:00 UTC.", 86_399_000],
])("%j asks for a wait of %i ms", (output, waitMs) => {
  expect(classifyOutput("It failed", output, {}, 1000).retryAtMs).toBe(1000 + waitMs);
});

test("a missing login is no bad request, whatever the status", () => {
  expect(classifyError({ message: "400 login required", status: 400 }, {}, 0).errorClass).toBe("auth");
});

test("a wait in an unknown unit is no wait", () => {
  expect(classifyOutput("It failed", "Rate limit. Retry in 2 fortnights.", {}, 0).retryAtMs).toBeNull();
});

test.each([
  ["120", 125_000],
  ["Thu, 01 Jan 1970 00:10:00 GMT", 600_000],
  ["soon", undefined],
])("a retry-after header of %j gives %s", (value, retryAtMs) => {
  expect(withHeaders({ message: "" }, { "retry-after": value }, 5000).retryAtMs).toBe(retryAtMs);
});

test("a reset beyond all dates becomes the last date, which the runner can still print", () => {
  const { retryAtMs } = classifyOutput("It failed", `Usage limit reached. Try again in ${1e15} days`, {}, 0);
  expect(new Date(retryAtMs).toISOString()).toBe("+275760-09-13T00:00:00.000Z");
});
