import { totalUsage, type Usage } from "../../core/usage.js";
import type { Reading } from "../adapter.js";
import type { ApiError } from "../classify.js";
import { at, contentAt, numberAt, textAt } from "../json.js";

function usageOf(usage: unknown): Usage {
  const count = (name: string): number => numberAt(usage, name) ?? 0;
  return {
    inputTokens: count("input") + count("cacheWrite"),
    outputTokens: count("output"),
    cachedTokens: count("cacheRead"),
    // A model whose price pi does not know costs 0.
    costUsd: numberAt(usage, "cost.total") || null,
  };
}

/** pi has no classes. Its message is the HTTP status and the body. */
function errorOf(message: string): ApiError {
  const status = Number(/^([45]\d\d)\b/.exec(message)?.[1]) || null;
  const isNetwork = status === null && /connection|fetch failed|socket|timed out|terminated/i.test(message);
  return { message, status, errorClass: isNetwork ? "server_error" : null };
}

/** Reads the session's file alone: pi exits 0 after an API error, and its stdout adds nothing. */
export function piReader(reading: Reading): (entry: unknown) => void {
  return (entry) => {
    if (textAt(entry, "type") !== "message") return;
    const message = at(entry, "message");
    reading.finalText = null;
    if (textAt(message, "role") !== "assistant") return;
    const stopReason = textAt(message, "stopReason");
    reading.error =
      stopReason === "error" ? errorOf(textAt(message, "errorMessage") ?? "pi gave no reason.") : null;
    if (stopReason === "error" || stopReason === "aborted") return;
    reading.replied = true;
    reading.usage = totalUsage([reading.usage, usageOf(at(message, "usage"))]);
    if (stopReason !== "toolUse") reading.finalText = contentAt(message, "content");
  };
}
