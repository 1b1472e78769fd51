import type { Reading, UsageMeter } from "../adapter.js";
import type { ApiError } from "../classify.js";
import { amountAt, at, contentAt, numberAt, textAt, timeAt } from "../json.js";
import type { ModelCall } from "../prices/model-call.js";

function callOf(message: unknown): ModelCall {
  const count = (name: string): number => amountAt(message, `usage.${name}`) ?? 0;
  return {
    model: textAt(message, "model") ?? "unknown",
    provider: textAt(message, "provider"),
    input: count("input"),
    output: count("output"),
    cacheRead: count("cacheRead"),
    cacheWrite: count("cacheWrite"),
    cacheWriteLong: count("cacheWrite1h"),
    // pi reports a cost of 0 for a model whose price it does not know.
    costUsd: count("cost.total") || null,
  };
}

export function piMeter(): UsageMeter {
  const calls: ModelCall[] = [];
  return {
    read(entry) {
      const isReply = textAt(entry, "type") === "message" && textAt(entry, "message.role") === "assistant";
      if (isReply && !["error", "aborted"].includes(textAt(entry, "message.stopReason") ?? ""))
        calls.push(callOf(at(entry, "message")));
    },
    calls: () => calls,
  };
}

/** Reads a line that paneward's extension has written. */
function readState(entry: unknown, reading: Reading): void {
  const state = textAt(entry, "state");
  reading.halted =
    state === "swallowed" ? "One of pi's extensions took the prompt, and started no turn." : null;
  reading.rest =
    state === "rest"
      ? { atMs: numberAt(entry, "atMs") ?? 0, isCertain: at(entry, "isCertain") === true }
      : null;
}

/** pi reports no class of error. Its message is the HTTP status followed by the body. */
function errorOf(message: string): ApiError {
  const status = Number(/^([45]\d\d)\b/.exec(message)?.[1]) || null;
  const isNetwork = status === null && /connection|fetch failed|socket|timed out|terminated/i.test(message);
  return { message, status, errorClass: isNetwork ? "server_error" : null };
}

/** Stdout is not read: pi exits 0 after an API error, and its session's file says more. */
export function piReader(reading: Reading): (entry: unknown) => void {
  return (entry) => {
    if (textAt(entry, "type") === "paneward") readState(entry, reading);
    if (textAt(entry, "type") !== "message") return;
    const message = at(entry, "message");
    reading.finalText = null;
    if (textAt(message, "role") !== "assistant") return;
    const stopReason = textAt(message, "stopReason");
    reading.error =
      stopReason === "error" ? errorOf(textAt(message, "errorMessage") ?? "pi gave no reason.") : null;
    if (stopReason === "error" || stopReason === "aborted") return;
    reading.replied = true;
    reading.activeAtMs = timeAt(entry, "timestamp");
    if (stopReason !== "toolUse") reading.finalText = contentAt(message, "content");
    reading.lastReply = reading.finalText || null;
  };
}
