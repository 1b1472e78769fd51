import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { UsageMeter } from "../adapter.js";
import { amountAt, at, listAt, textAt } from "../json.js";
import type { ModelCall } from "../prices/model-call.js";

export function findRollout(sessionsFolder: string, threadId: string): string | null {
  const names = existsSync(sessionsFolder)
    ? readdirSync(sessionsFolder, { recursive: true, encoding: "utf8" })
    : [];
  const name = names.find((candidate) => candidate.endsWith(`-${threadId}.jsonl`));
  return name === undefined ? null : join(sessionsFolder, name);
}

const KINDS = ["input", "output", "cacheRead", "cacheWrite"] as const;

/** Codex's input includes what was read from the cache, and what was written to it. */
function callOf(model: string, tokens: unknown): ModelCall {
  const count = (name: string): number => amountAt(tokens, name) ?? 0;
  const [cacheRead, cacheWrite] = [count("cached_input_tokens"), count("cache_write_input_tokens")];
  const input = Math.max(0, count("input_tokens") - cacheRead - cacheWrite);
  return { model, input, output: count("output_tokens"), cacheRead, cacheWrite };
}

/** What a total holds beyond its known parts, if anything. */
function restOf(total: ModelCall, parts: ModelCall[]): ModelCall[] {
  const rest = { ...total };
  for (const kind of KINDS)
    rest[kind] = Math.max(
      0,
      parts.reduce((left, part) => left - part[kind], total[kind]),
    );
  return KINDS.some((kind) => rest[kind] > 0) ? [rest] : [];
}

function sessionTokens(entry: unknown): unknown {
  return textAt(entry, "type") === "turn.completed"
    ? at(entry, "usage")
    : at(entry, "payload.info.total_token_usage");
}

/**
 * Codex records each response at once, and a total for the whole session later. If that total grew during the attempt
 * by more than those responses, the difference counts too. Subagents are counted separately.
 */
export function codexMeter(): UsageMeter {
  let earlier: unknown = null;
  let latest: unknown = null;
  /** For each subagent's thread, the path of its rollout (Codex's session record), or null until that is found. */
  const threads = new Map<string, string | null>();
  const [own, ofSubagents] = [new Map<string, ModelCall>(), new Map<string, ModelCall>()];
  let model = "unknown";
  const noteResponse = (responses: Map<string, ModelCall>, entry: unknown): void => {
    if (textAt(entry, "type") !== "token_usage_record") return;
    const call = callOf(textAt(entry, "payload.model") ?? model, at(entry, "payload.usage"));
    responses.set(textAt(entry, "payload.response_id") ?? "", call);
  };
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
      model = (textAt(entry, "type") === "turn_context" && textAt(entry, "payload.model")) || model;
      noteResponse(own, entry);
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
        if (threads.has(textAt(entry, "payload.thread_id") ?? "")) noteResponse(ofSubagents, entry);
      },
    },
    calls: () => [
      ...own.values(),
      ...restOf(callOf(model, latest), [callOf(model, earlier), ...own.values()]),
      ...ofSubagents.values(),
    ],
  };
}
