// A pane's log holds only what the agent's UI drew, so its conversation is read from the agent's own record.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { remainsOf } from "../core/stage.js";
import type { Attempt } from "../core/state.js";
import { attemptFile } from "../journal/layout.js";
import { tailEntries } from "../journal/tail.js";
import { writeWhole } from "../os/files.js";
import { timeAt } from "./json.js";
import { marksFile, readPlan, tailMarks } from "./plan.js";
import { AGENTS } from "./registry.js";

/** One attempt's part of the agent's records. */
export interface Transcript {
  /** Hands over the entries that are new. */
  catchUp(): void;
  /** The files whose change may bring more, as far as they are known. */
  files(): string[];
}

type Take = (entry: unknown) => void;

const copyFile = (attemptDir: string): string => join(attemptDir, "transcript.jsonl");

/** An attempt has several records if a person has started a new session in it. */
function followRecords(attemptDir: string, attempt: Attempt, take: Take): Transcript {
  const readMarks = tailMarks(attemptDir);
  const tails = new Map<string, () => void>();
  // Later attempts and follow-ups go on in the same file.
  const takeOwn: Take = (entry) => {
    if (timeAt(entry, "timestamp") <= (remainsOf(attempt)?.atMs ?? Infinity)) take(entry);
  };
  return {
    catchUp() {
      for (const { recordFile } of readMarks().map(({ session }) => session)) {
        if (!recordFile || tails.has(recordFile)) continue;
        const offset = tails.size === 0 ? (readPlan(attemptDir)?.recordOffset ?? 0) : 0;
        tails.set(recordFile, tailEntries(recordFile, offset, takeOwn));
      }
      for (const tail of tails.values()) tail();
    },
    files: () => [marksFile(attemptDir), ...tails.keys()],
  };
}

export function openTranscript(runDir: string, attempt: Attempt, take: Take): Transcript {
  const attemptDir = attemptFile(runDir, attempt, "agent");
  const copy = copyFile(attemptDir);
  return existsSync(copy)
    ? { catchUp: tailEntries(copy, 0, take), files: () => [] }
    : followRecords(attemptDir, attempt, take);
}

/** Copies the conversation of an attempt that has ended into its folder, since agents delete old records. */
export function keepTranscript(runDir: string, attempt: Attempt): void {
  const attemptDir = attemptFile(runDir, attempt, "agent");
  const plan = readPlan(attemptDir);
  if (!plan?.interactive || plan.adapter === "command") return;
  const { showRecord } = AGENTS[plan.adapter];
  const lines: string[] = [];
  followRecords(attemptDir, attempt, (entry) => {
    if (showRecord(entry).some(Boolean)) lines.push(`${JSON.stringify(entry)}\n`);
  }).catchUp();
  if (lines.length > 0) writeWhole(copyFile(attemptDir), lines.join(""));
}
