import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { totalUsage, type Usage } from "../../core/usage.js";
import type { UsageMeter } from "../adapter.js";
import { at, listAt, numberAt, textAt } from "../json.js";

export function findRollout(sessionsFolder: string, threadId: string): string | null {
  const names = existsSync(sessionsFolder)
    ? readdirSync(sessionsFolder, { recursive: true, encoding: "utf8" })
    : [];
  const name = names.find((candidate) => candidate.endsWith(`-${threadId}.jsonl`));
  return name === undefined ? null : join(sessionsFolder, name);
}

/** Codex's input includes what was cached. */
function usageOf(tokens: unknown, earlier: unknown = null): Usage {
  const count = (name: string): number =>
    Math.max(0, (numberAt(tokens, name) ?? 0) - (numberAt(earlier, name) ?? 0));
  return {
    inputTokens: Math.max(0, count("input_tokens") - count("cached_input_tokens")),
    outputTokens: count("output_tokens"),
    cachedTokens: count("cached_input_tokens"),
    costUsd: null,
  };
}

function sessionTokens(entry: unknown): unknown {
  return textAt(entry, "type") === "turn.completed"
    ? at(entry, "usage")
    : at(entry, "payload.info.total_token_usage");
}

/** Codex counts for the whole session, so its last count before the attempt is taken off. Subagents count apart. */
export function codexMeter(): UsageMeter {
  let earlier: unknown = null;
  let latest: unknown = null;
  /** By thread: its rollout, once that is found. */
  const threads = new Map<string, string | null>();
  const responses = new Map<string, Usage>();
  const noteThreads = (entry: unknown): void => {
    for (const id of listAt(entry, "payload.item.receiver_thread_ids").map(String))
      threads.set(id, threads.get(id) ?? null);
  };
  return {
    readEarlier(entry) {
      earlier = sessionTokens(entry) ?? earlier;
    },
    read(entry) {
      latest = sessionTokens(entry) ?? latest;
      noteThreads(entry);
    },
    subagents: {
      records(recordFile) {
        // A rollout is in sessions/YEAR/MONTH/DAY.
        for (const [id, file] of threads)
          threads.set(id, file ?? findRollout(join(recordFile, "../../../.."), id));
        return [...threads.values()].flatMap((file) => (file === null || file === recordFile ? [] : file));
      },
      read(entry) {
        noteThreads(entry);
        // A subagent that forks its parent's history has the parent's counts in its rollout too.
        if (
          textAt(entry, "type") === "token_usage_record" &&
          threads.has(textAt(entry, "payload.thread_id") ?? "")
        )
          responses.set(textAt(entry, "payload.response_id") ?? "", usageOf(at(entry, "payload.usage")));
      },
    },
    total: () => totalUsage([latest ? usageOf(latest, earlier) : null, ...responses.values()]),
  };
}
