// Over ACP, Gemini CLI splits its tokens by kind only as a turn ends well. Its own records have each call at once.

import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../core/team.js";
import { tailEntries } from "../../journal/tail.js";
import type { Client } from "../acp/dialect.js";
import { at, numberAt, textAt, timeAt } from "../json.js";
import { callOfModel, type ModelCall } from "../prices/model-call.js";

export const geminiHome = (env: Environment): string =>
  join(env.GEMINI_CLI_HOME || env.HOME || homedir(), ".gemini");

const filesIn = (folder: string): string[] =>
  existsSync(`${folder}/.`) ? readdirSync(folder).map((name) => join(folder, name)) : [];

function callOf(entry: unknown): ModelCall {
  const count = (name: string): number => numberAt(entry, `tokens.${name}`) ?? 0;
  return {
    ...callOfModel(textAt(entry, "model") ?? "unknown", "google"),
    input: count("input") - count("cached") + count("tool"),
    output: count("output") + count("thoughts"),
    cacheRead: count("cached"),
  };
}

/** Gives a function that reports the calls which the session and its subagents have made since it was last called. */
export function followLedger(env: Environment, { sessionId, spent }: Client): () => void {
  const sinceMs = Date.now();
  const counted = new Set<string>();
  const tails = new Map<string, () => void>();
  const isOwn = (file: string): boolean => file.endsWith(`-${sessionId.slice(0, 8)}.jsonl`);
  let chats: string | undefined;
  const take = (entry: unknown): void => {
    // A message is written again whenever it changes.
    const id = textAt(entry, "id") ?? "";
    if (!at(entry, "tokens") || counted.has(id) || timeAt(entry, "timestamp") < sinceMs) return;
    counted.add(id);
    spent(callOf(entry));
  };
  return () => {
    chats ??= filesIn(join(geminiHome(env), "tmp"))
      .map((project) => join(project, "chats"))
      .find((folder) => filesIn(folder).some(isOwn));
    if (chats === undefined) return;
    const subagents = filesIn(join(chats, sessionId)).filter((file) => file.endsWith(".jsonl"));
    for (const file of [...filesIn(chats).filter(isOwn), ...subagents])
      if (!tails.has(file)) tails.set(file, tailEntries(file, 0, take));
    for (const tail of tails.values()) tail();
  };
}
