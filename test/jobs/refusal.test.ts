import { expect, test } from "vitest";
import { refusalOf } from "../../src/jobs/replies.js";

const codesIn = (text) => text.trim().split(/\s+/);

test.each(
  codesIn(`
    in-doubt IN_DOUBT inDoubt timeout bridge-timeout TimeoutError RequestTimedOut time_out DEADLINE_EXCEEDED
    server_error InternalServerError INTERNAL api_error 500 504 http_502 HTTP503 5xx 408 bad_gateway UNAVAILABLE
    service_unavailable UNKNOWN unknown_error outcome_unknown network_error connection_lost socket_hang_up
    disconnected aborted CANCELLED no_response bad_reply invalid_response ECONNRESET ERR_STREAM_PREMATURE_CLOSE
  `),
)("the code %s is no clear answer", (code) => {
  expect(refusalOf("svc", { code })).toBeNull();
});

test.each(
  codesIn(`
    bad_request auth capacity over_budget rate_limited 400 429 http_403 parent_gone job_gone unknown_model
    model_unavailable invalid_timeout timeout_too_long over_5000_files temporal_unreachable too_large
  `),
)("the code %s is a refusal", (code) => {
  expect(refusalOf("svc", { code })).toMatchObject({ code });
});
