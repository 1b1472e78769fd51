import type { AgentFailure } from "../core/agent-signals.js";
import type { Adapter, Reading } from "./adapter.js";
import { classifyError, withHeaders } from "./classify.js";
import { tailEntries } from "./files.js";
import type { AgentAttempt, AgentSession } from "./host.js";
import { readOutputEntries } from "./output.js";
import { type Mark, readPlan, tailMarks } from "./plan.js";

/** All that is known of an attempt of a built-in agent. */
export interface Knowledge {
  session: AgentSession | null;
  marks: Mark[];
  reading: Reading;
}

export interface Follower {
  /** Reads what the hooks' marks and the agent's record have gained. */
  catchUp(): Knowledge;
  /** Adds a headless attempt's stdout, once the record has been read to its end. */
  readStdout(): void;
}

export function followAttempt(adapter: Adapter, attempt: AgentAttempt): Follower {
  const reading: Reading = {
    replied: false,
    usage: null,
    finalText: null,
    error: null,
    gaveUp: false,
    interruptedAtMs: null,
    askedAtMs: null,
  };
  const read = adapter.reader(reading, attempt.earlierUsage);
  const readMarks = tailMarks(attempt.attemptDir);
  let readRecord: (() => void) | undefined;
  return {
    catchUp() {
      const marks = readMarks();
      const session = marks[0]?.session ?? null;
      // What lies before the offset is an earlier attempt's, errors and all.
      if (session?.recordFile) {
        readRecord ??= tailEntries(session.recordFile, readPlan(attempt.attemptDir)?.recordOffset ?? 0, read);
      }
      readRecord?.();
      return { session, marks, reading };
    },
    readStdout: () => readOutputEntries(attempt.stdoutFile, read),
  };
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
