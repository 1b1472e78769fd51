import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { ErrorClass } from "../../core/team.js";
import { totalUsage, type Usage } from "../../core/usage.js";
import { parseObject } from "../../wire/lines.js";
import type { Adapter, Reading } from "../adapter.js";
import type { ApiError } from "../classify.js";
import { readEnd } from "../files.js";
import { at, contentAt, listAt, numberAt, textAt } from "../json.js";

const CLASSES: Record<string, ErrorClass> = {
  rate_limit: "rate_limit",
  overloaded: "server_error",
  server_error: "server_error",
  billing_error: "usage_limit",
  authentication_failed: "auth",
  model_not_found: "invalid_request",
  invalid_request: "invalid_request",
};

const STATUS_FILE_BYTES = 64 * 1024;

function usageOf(usage: unknown): Usage {
  const count = (name: string): number => numberAt(usage, name) ?? 0;
  return {
    inputTokens: count("input_tokens") + count("cache_creation_input_tokens"),
    outputTokens: count("output_tokens"),
    cachedTokens: count("cache_read_input_tokens"),
    costUsd: null,
  };
}

/** The transcript spells in camelCase what stdout spells in snake_case. */
function errorOf(entry: unknown): ApiError {
  const limit = at(entry, "quotaLimits") ?? at(entry, "api_error_params.rate_limit_info");
  // A plain 429 is "rejected" too, but has no time of reset.
  const resetsAt = textAt(limit, "status") === "rejected" ? numberAt(limit, "resetsAt") : null;
  return {
    message: contentAt(entry, "message.content"),
    errorClass: resetsAt === null ? CLASSES[textAt(entry, "error") ?? ""] : "usage_limit",
    status: numberAt(entry, "apiErrorStatus") ?? numberAt(entry, "api_error_status"),
    retryAtMs: resetsAt === null ? null : resetsAt * 1000,
  };
}

function readResult(entry: unknown, reading: Reading): void {
  const text = textAt(entry, "result");
  // The subtype is "success" after an API error too.
  if (at(entry, "is_error") !== true) {
    Object.assign(reading, { finalText: text ?? "", error: null });
    return;
  }
  const message =
    text || listAt(entry, "errors").join("; ") || (textAt(entry, "subtype") ?? "It gave no reason.");
  reading.finalText = null;
  reading.error ??= { message, status: numberAt(entry, "api_error_status") };
}

export function claudeReader(reading: Reading, earlierUsage: Usage | null): (entry: unknown) => void {
  // A message is written once for each of its blocks, with the same id.
  const messages = new Map<string, Usage>();
  return (entry) => {
    const type = textAt(entry, "type");
    const isAside = at(entry, "isSidechain") === true || textAt(entry, "parent_tool_use_id") !== null;
    if (type === "assistant" && textAt(entry, "error") !== null) {
      if (!isAside) reading.error = errorOf(entry);
    } else if (type === "assistant" && textAt(entry, "message.model") !== "<synthetic>") {
      const id = textAt(entry, "message.id") ?? "";
      const usage = usageOf(at(entry, "message.usage"));
      // Stdout gives a message's count from before its end.
      if (usage.outputTokens >= (messages.get(id)?.outputTokens ?? 0)) messages.set(id, usage);
      Object.assign(reading, { replied: true, error: null, usage: totalUsage([...messages.values()]) });
    } else if (type === "result") {
      readResult(entry, reading);
      const sessionCost = numberAt(entry, "total_cost_usd");
      if (reading.usage === null || sessionCost === null) return;
      reading.usage = { ...reading.usage, costUsd: Math.max(0, sessionCost - (earlierUsage?.costUsd ?? 0)) };
    } else if (
      type === "user" &&
      contentAt(entry, "message.content").startsWith("[Request interrupted by user")
    ) {
      reading.interruptedAtMs = Date.parse(textAt(entry, "timestamp") ?? "") || null;
    }
  };
}

/** Esc before the model's first word fires no hook and leaves nothing in the transcript. */
export const claudeStatus: Adapter["status"] = {
  folder: (recordFile) => join(recordFile, "../../../sessions"),
  idleSinceMs(folder, sessionId) {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
    // An earlier attempt that was killed leaves its file behind, so the newest is the one that counts.
    const [newest] = names
      .map((name) => parseObject(readEnd(join(folder, name), STATUS_FILE_BYTES)))
      .filter((status) => textAt(status, "sessionId") === sessionId)
      .sort((a, b) => (numberAt(b, "startedAt") ?? 0) - (numberAt(a, "startedAt") ?? 0));
    return textAt(newest, "status") === "idle" ? numberAt(newest, "statusUpdatedAt") : null;
  },
};
