import { join } from "node:path";
import type { AgentFailure } from "../core/agent-signals.js";
import type { Usage } from "../core/usage.js";
import { totalUsage } from "../core/usage.js";
import { tailEntries } from "../journal/tail.js";
import { watchFile, watchFolder } from "../os/watch.js";
import type { Adapter, Reading, UsageMeter } from "./adapter.js";
import { classifyError, withHeaders } from "./classify.js";
import type { AgentAttempt, AgentSession } from "./host.js";
import { timeAt } from "./json.js";
import { readOutputEntries } from "./output.js";
import { type Mark, marksFile, readPlan, sessionMarkOf, tailMarks } from "./plan.js";
import type { Pricing } from "./prices/pricing.js";

/** All that is known of an attempt of a built-in agent. */
export interface Knowledge {
  session: AgentSession | null;
  marks: Mark[];
  reading: Reading;
}

export interface Follower {
  /** Reads what has been added to the hooks' marks and to the agent's record. */
  catchUp(): Knowledge;
  /** Adds a headless attempt's stdout, once the record has been read to its end. */
  readStdout(stdoutFile: string): void;
  /** What the attempt has used, its subagents included, as far as it has been read. */
  spending(pricing: Pricing): { usage: Usage; calls: number } | null;
}

export function blankReading(): Reading {
  return {
    replied: false,
    activeAtMs: 0,
    rest: null,
    halted: null,
    refusedCalls: false,
    finalText: null,
    error: null,
    gaveUp: false,
    interruptedAtMs: null,
    askedAtMs: null,
    lastReply: null,
  };
}

/** Gives a function that reads what the subagents' records have gained since `sinceMs`. */
function tailSubagents({ subagents }: UsageMeter, recordFile: string, sinceMs: number): () => void {
  const tails = new Map<string, () => void>();
  const take = (entry: unknown): unknown => timeAt(entry, "timestamp") >= sinceMs && subagents?.read(entry);
  return () => {
    // A subagent's record may name further subagents.
    for (let known = -1; known < tails.size; ) {
      known = tails.size;
      for (const file of subagents?.records(recordFile) ?? [])
        if (!tails.has(file)) tails.set(file, tailEntries(file, 0, take));
      for (const tail of tails.values()) tail();
    }
  };
}

export function followAttempt(adapter: Adapter, attemptDir: string): Follower {
  const reading = blankReading();
  const readEntry = adapter.reader(reading);
  let meter = adapter.meter();
  /** The meters of the sessions that a person has switched away from. */
  const earlierMeters: UsageMeter[] = [];
  let current: Mark | undefined;
  const read = (entry: unknown): void => {
    readEntry(entry);
    meter.read(entry);
  };
  const readMarks = tailMarks(attemptDir);
  const readSide = adapter.sideRecord ? tailEntries(join(attemptDir, adapter.sideRecord), 0, read) : null;
  let tails: Record<"own" | "earlier" | "subagents", () => void> | undefined;
  const openRecord = (recordFile: string, { atMs: startedAtMs, recordOffset }: Mark): typeof tails => {
    // The record before the offset belongs to an earlier attempt, and so do any errors in it.
    const offset = recordOffset ?? readPlan(attemptDir)?.recordOffset ?? 0;
    return {
      own: tailEntries(recordFile, offset, read),
      earlier: meter.readEarlier ? tailEntries(recordFile, 0, meter.readEarlier, offset) : () => {},
      subagents: tailSubagents(meter, recordFile, startedAtMs),
    };
  };
  const feedMeter = (): void => {
    tails?.earlier();
    tails?.subagents();
  };
  return {
    catchUp() {
      const marks = readMarks();
      const mark = sessionMarkOf(marks);
      if (current && mark !== current) {
        tails?.own();
        feedMeter();
        earlierMeters.push(meter);
        [meter, tails] = [adapter.meter(), undefined];
      }
      current = mark;
      if (mark?.session.recordFile) tails ??= openRecord(mark.session.recordFile, mark);
      tails?.own();
      readSide?.();
      return { session: mark?.session ?? null, marks, reading };
    },
    readStdout: (stdoutFile) => readOutputEntries(stdoutFile, read),
    spending(pricing) {
      feedMeter();
      const parts = [...earlierMeters, meter].map((each) => ({
        calls: each.calls(),
        cost: each.costUsd?.() ?? null,
      }));
      const usage = totalUsage(parts.map(({ calls, cost }) => pricing.total(calls, cost)));
      return usage && { usage, calls: parts.reduce((sum, { calls }) => sum + calls.length, 0) };
    },
  };
}

/**
 * Calls `look` when an attempt's files change. Returns a function that also watches the agent's own record, once its
 * path is known.
 */
export function watchRecords(
  { sideRecord, status }: Adapter,
  attemptDir: string,
  look: () => void,
  signal: AbortSignal,
): (recordFile: string | null, withStatus?: boolean) => void {
  watchFile(marksFile(attemptDir), look, signal);
  if (sideRecord) watchFile(join(attemptDir, sideRecord), look, signal);
  return (recordFile, withStatus = true) => {
    if (recordFile === null) return;
    watchFile(recordFile, look, signal);
    if (withStatus && status) watchFolder(status.folder(recordFile), look, signal);
  };
}

/** Why the last turn ended with its work undone, if it did. */
export function haltOf(
  adapter: Adapter,
  attempt: AgentAttempt,
  { reading: { halted } }: Knowledge,
): string | null {
  return halted === null ? null : (adapter.explainHalt?.(halted, attempt) ?? halted);
}

/** The error that ended the last turn, from the record or else from a hook. */
export function lastFailure(attempt: AgentAttempt, { marks, reading }: Knowledge): AgentFailure | null {
  const last = marks.at(-1);
  const mark = last?.kind === "failure" ? last : null;
  const error = reading.error ?? (mark && { message: mark.message || "The turn ended in an error." });
  if (error === null) return null;
  const atMs = mark?.atMs ?? Date.now();
  return classifyError(withHeaders(error, mark?.headers, atMs), attempt.definition.errors, atMs);
}
