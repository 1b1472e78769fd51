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
  /** The files whose change may mean more entries, as far as those files are known. */
  files(): string[];
}

type Take = (entry: unknown) => void;

const copyFile = (attemptDir: string): string => join(attemptDir, "transcript.jsonl");

/** A person may switch to other sessions within an attempt, and back. Each stay in a session is read in turn. */
function followRecords(attemptDir: string, attempt: Attempt, take: Take): Transcript {
  const readMarks = tailMarks(attemptDir);
  let begun = 0;
  let current: { file: string; catchUp(): void } | null = null;
  // Later attempts and follow-ups go on in the same file, so entries from after this attempt's end are left out.
  const takeOwn: Take = (entry) => {
    if (timeAt(entry, "timestamp") <= (remainsOf(attempt)?.atMs ?? Infinity)) take(entry);
  };
  return {
    catchUp() {
      const stays = readMarks().filter(({ kind }, index) => kind === "session" || index === 0);
      current?.catchUp();
      for (const { session, recordOffset } of stays.slice(begun)) {
        const file = session.recordFile;
        const comeback = stays.slice(++begun).find((later) => later.session.recordFile === file);
        const offset = recordOffset ?? readPlan(attemptDir)?.recordOffset ?? 0;
        current = file ? { file, catchUp: tailEntries(file, offset, takeOwn, comeback?.recordOffset) } : null;
        current?.catchUp();
      }
    },
    files: () => [marksFile(attemptDir), ...(current ? [current.file] : [])],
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
