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
])("a failed exit that prints %j is %s", (output, errorClass) => {
  expect(classOf(output)).toBe(errorClass);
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
])("%j asks for a wait of %i ms", (output, waitMs) => {
  expect(classifyOutput("It failed", output, {}, 1000).retryAtMs).toBe(1000 + waitMs);
});

test.each([
  ["120", 125_000],
  ["Thu, 01 Jan 1970 00:10:00 GMT", 600_000],
  ["soon", undefined],
])("a retry-after header of %j gives %s", (value, retryAtMs) => {
  expect(withHeaders({ message: "" }, { "retry-after": value }, 5000).retryAtMs).toBe(retryAtMs);
});
