// How agents and their providers word each class of error.

import type { ErrorClass } from "../core/team.js";

const anyOf = (...phrases: string[]): RegExp => new RegExp(phrases.join("|"), "im");

/** Rules out a number that is a count with a unit after it, or the left side of a failed assertion. */
const NO_UNIT = "(?! ?(?:(?:ms|bytes|tokens|lines|files|tests|errors|problems)\\b|[!=]=))";

/** A number counts only on its own, and not in a path, a position, an id or a duration. */
function status(codes: string): string {
  return `(?<![\\w./#-]|\\w:|line )(?:${codes})(?![\\w/-]|[.:,]\\d)${NO_UNIT}`;
}

/**
 * For status codes that are too common as plain numbers. They count only after a word such as "status", or before
 * HTTP's own phrase for the code.
 */
function namedStatus(codes: string): string {
  const named = `(?:status|code|http(?:/[\\d.]+)?|(?:\\b|api|http)error)\\W{1,4}(?:${codes})\\b(?![.,]\\d)${NO_UNIT}`;
  return `${named}|\\b(?:${codes}):? (?:client error|server error|bad request|unauthorized|payment required|not found|request time-?out)`;
}

const IS = ".(?:is |are |was |has been |have been )?";

/** A spent plan, balance or budget. */
export const USAGE_LIMIT = anyOf(
  // Not plain "usage limit": Claude Code words a rate limit as "(not your usage limit)".
  `(?:usage|spend|spending|credit).(?:limit|cap)s?${IS}(?:reached|exceeded)`,
  "(?:hit|reached) (?:your|today's) [\\w '’-]{0,30}(?:(?<!rate.)limit|allowance|spend cap)",
  "reached its [\\w ]{0,20}spend(?:ing)? limit",
  // A per-minute quota is a rate limit, and a disk quota is not the provider's, so neither matches.
  `(?<!disk )quota${IS}(?:exceeded|exhausted)(?!.*per.?(?:minute|second))`,
  `(?:usage|credits?|budget|allowance)${IS}(?:exhausted|depleted)`,
  `(?:budget|allowance)${IS}(?:exceeded|reached)`,
  "out of (?:extra )?(?:usage|credits|budget)",
  "insufficient.(?:quota|credit|balance)",
  "exceeded.(?:your.)?current.quota",
  "exhausted your (?:daily )?quota|daily quota",
  "credit balance is too low|used all available credits",
  "usage allocation has been disabled|usage.not.included|plan, upgrade to plus",
  "UsageLimitError",
);

export const AUTH = anyOf(
  "not logged in|not authenticated|authentication.(?:failed|error|required)",
  "(?:invalid|incorrect|missing|no).(?:x-)?api.key|api key not valid",
  "please (?:run /?)?(?:log|sign) ?in|(?:log|sign).?in (?:is )?required|(?:log|sign) ?in again",
  `(?:oauth|access|refresh) token (?:has )?(?:been |was )?(?:expired|revoked)`,
  "(?:^|error\\W{1,4})unauthori[sz]ed\\b",
  namedStatus("401"),
);

/** The first pattern that matches decides the class. */
export const WORDINGS: [ErrorClass, RegExp][] = [
  ["usage_limit", anyOf(USAGE_LIMIT.source, namedStatus("402"))],
  ["auth", AUTH],
  ["rate_limit", anyOf("rate.?limit|too many requests|resource.exhausted", status("429"))],
  [
    "server_error",
    anyOf(
      "overloaded|internal server error|service unavailable|bad gateway|gateway time-?out",
      "api error: connection|^connection error",
      "stream (?:disconnected|closed|ended) (?:before|without)|empty or malformed response",
      namedStatus("408|5\\d\\d"),
    ),
  ],
  [
    "invalid_request",
    anyOf(
      "model.not.found|unknown model|model \\S+ (?:is )?not found",
      "prompt is too long|context.(?:length|window).exceeded|invalid_request_error",
      namedStatus("40[04]"),
    ),
  ],
];
