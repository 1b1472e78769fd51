import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { UsageMeter } from "../adapter.js";
import { amountAt, at, textAt } from "../json.js";
import type { ModelCall } from "../prices/model-call.js";

function callOf(message: unknown): ModelCall {
  const count = (name: string): number => amountAt(message, `usage.${name}`) ?? 0;
  return {
    model: textAt(message, "model") ?? "unknown",
    input: count("input_tokens"),
    output: count("output_tokens"),
    cacheRead: count("cache_read_input_tokens"),
    cacheWrite: count("cache_creation_input_tokens"),
    cacheWriteLong: count("cache_creation.ephemeral_1h_input_tokens"),
  };
}

export function isReply(entry: unknown): boolean {
  return (
    textAt(entry, "type") === "assistant" &&
    textAt(entry, "error") === null &&
    textAt(entry, "message.model") !== "<synthetic>"
  );
}

function subagentRecords(recordFile: string): string[] {
  const folder = join(recordFile.replace(/\.jsonl$/, ""), "subagents");
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return names.filter((name) => /agent-[^/]*\.jsonl$/.test(name)).map((name) => join(folder, name));
}

/**
 * Tokens are counted for each message. The reported cost is the whole session's, so the cost from before the attempt is
 * subtracted.
 */
export function claudeMeter(): UsageMeter {
  // A message is written once for each of its blocks, with the same id.
  const messages = new Map<string, ModelCall>();
  let earlierCost = 0;
  let sessionCost: number | null = null;
  const countMessage = (entry: unknown): void => {
    if (!isReply(entry)) return;
    const id = textAt(entry, "message.id") ?? "";
    const call = callOf(at(entry, "message"));
    // Stdout gives a message's token count from before the message ended, so the highest count is kept.
    if (call.output >= (messages.get(id)?.output ?? 0)) messages.set(id, call);
  };
  return {
    readEarlier(entry) {
      earlierCost = amountAt(entry, "totalCostUSD") ?? earlierCost;
    },
    read(entry) {
      countMessage(entry);
      sessionCost = amountAt(entry, "total_cost_usd") ?? sessionCost;
    },
    subagents: { records: subagentRecords, read: countMessage },
    calls: () => [...messages.values()],
    costUsd: () => (sessionCost === null ? null : Math.max(0, sessionCost - earlierCost)),
  };
}
