import { after } from "../os/timer.js";
import { changesOf } from "../os/watch.js";
import type { JsonObject } from "../wire/lines.js";
import { JournalTail, positionAt } from "./tail.js";

export interface ProbeOptions {
  /** The path of `events.jsonl`. It need not exist yet. */
  journal: string;
  runId: string;
  taskId: string;
  attempt: number;
  /** Where to start reading: the journal's size at some time before the completion. Nothing earlier is read. */
  fromOffset?: number;
  /** How long to wait. The default is 2 s. */
  windowMs?: number;
  /** Closes the window early. */
  signal?: AbortSignal;
}

export type ProbeResult =
  { completed: true; exitCode: number | null; signal: string | null } | { completed: false };

function verdictOf(record: JsonObject, { runId, taskId, attempt }: ProbeOptions): ProbeResult | null {
  if (record.runId !== runId || record.taskId !== taskId || record.attempt !== attempt) return null;
  // After either of these events, a later completion would not count.
  if (record.type === "token.revoked" || record.type === "worker.ended") return { completed: false };
  const { exitCode, signal } = (record.data ?? {}) as JsonObject;
  if (record.type !== "worker.completed" || (exitCode !== null && !Number.isInteger(exitCode))) return null;
  return { completed: true, exitCode: exitCode as number | null, signal: signal ? String(signal) : null };
}

export async function probeJournal(options: ProbeOptions): Promise<ProbeResult> {
  const { journal, fromOffset = 0, windowMs = 2000, signal } = options;
  const tail = new JournalTail(journal, positionAt(journal, fromOffset));
  const look = (): ProbeResult | null => {
    for (const record of tail.read()) {
      const verdict = verdictOf(record, options);
      if (verdict) return verdict;
    }
    return null;
  };
  const window = new AbortController();
  const close = (): void => window.abort();
  const cancelTimer = after(signal?.aborted ? 0 : windowMs, close);
  signal?.addEventListener("abort", close);
  try {
    for await (const _ of changesOf(journal, window.signal)) {
      const verdict = look();
      if (verdict) return verdict;
    }
    return look() ?? { completed: false };
  } finally {
    cancelTimer();
    signal?.removeEventListener("abort", close);
  }
}
