import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { totalUsage, type Usage } from "../../core/usage.js";
import type { UsageMeter } from "../adapter.js";
import { at, numberAt, textAt } from "../json.js";

function usageOf(usage: unknown): Usage {
  const count = (name: string): number => numberAt(usage, name) ?? 0;
  return {
    inputTokens: count("input_tokens") + count("cache_creation_input_tokens"),
    outputTokens: count("output_tokens"),
    cachedTokens: count("cache_read_input_tokens"),
    costUsd: null,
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

/** Tokens are counted by the message. The cost is the whole session's, so what it was before is taken off. */
export function claudeMeter(): UsageMeter {
  // A message is written once for each of its blocks, with the same id.
  const messages = new Map<string, Usage>();
  let earlierCost = 0;
  let sessionCost: number | null = null;
  const countMessage = (entry: unknown): void => {
    if (!isReply(entry)) return;
    const id = textAt(entry, "message.id") ?? "";
    const usage = usageOf(at(entry, "message.usage"));
    // Stdout gives a message's count from before its end.
    if (usage.outputTokens >= (messages.get(id)?.outputTokens ?? 0)) messages.set(id, usage);
  };
  return {
    readEarlier(entry) {
      earlierCost = numberAt(entry, "totalCostUSD") ?? earlierCost;
    },
    read(entry) {
      countMessage(entry);
      sessionCost = numberAt(entry, "total_cost_usd") ?? sessionCost;
    },
    subagents: { records: subagentRecords, read: countMessage },
    total() {
      const usage = totalUsage([...messages.values()]);
      return usage && sessionCost !== null
        ? { ...usage, costUsd: Math.max(0, sessionCost - earlierCost) }
        : usage;
    },
  };
}
