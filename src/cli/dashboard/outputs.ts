import { statSync } from "node:fs";
import { latestOutput } from "../../agents/last-output.js";
import { readableOutput } from "../../api/streams.js";
import { checkOf } from "../../core/checks.js";
import { LIMITS } from "../../core/limits.js";
import { plainOutput } from "../../core/plain-text.js";
import { remainsOf } from "../../core/stage.js";
import type { Attempt } from "../../core/state.js";
import { checkHeading, checkLog } from "../../journal/check-log.js";
import { attemptFile } from "../../journal/layout.js";
import { readLogEnd } from "../../journal/log-reader.js";
import type { RunStore } from "../../journal/store.js";

const KEPT_LINES = 60;
const KEPT_ATTEMPTS = 256;
const PAGER_BYTES = 128 * 1024;

/** The attempts' last output, from their screens or their logs. It is read again only when it has changed. */
export class Outputs {
  readonly #store: RunStore;
  readonly #kept = new Map<Attempt, { version: number; lines: string[] }>();

  constructor(store: RunStore) {
    this.#store = store;
  }

  #log(attempt: Attempt): string {
    return attemptFile(this.#store.runDir, attempt, "log");
  }

  /** A number that changes when the attempt's output may have. */
  versionOf(attempt: Attempt): number {
    const check = checkLog(this.#store.runDir, attempt);
    if (check && checkOf(attempt)?.stage.is === "running")
      return -3 - (statSync(check, { throwIfNoEntry: false })?.size ?? 0);
    if (remainsOf(attempt)) return check ? -2 : -1;
    const screen = statSync(attemptFile(this.#store.runDir, attempt, "screen"), { throwIfNoEntry: false });
    const size = statSync(this.#log(attempt), { throwIfNoEntry: false })?.size ?? 0;
    // Near its limit, a log goes on in other files.
    const ofLog = size < LIMITS.logBytes / 4 ? size : Math.floor(Date.now() / 1000);
    return ofLog + (screen?.mtimeMs ?? 0);
  }

  lastLines(attempt: Attempt | undefined): string[] {
    if (!attempt) return [];
    const version = this.versionOf(attempt);
    const kept = this.#kept.get(attempt);
    if (kept?.version === version) return kept.lines;
    if (this.#kept.size >= KEPT_ATTEMPTS) this.#kept.clear();
    const lines = latestOutput(this.#store, attempt, KEPT_LINES);
    this.#kept.set(attempt, { version, lines });
    return lines;
  }

  /** As much as is worth scrolling through, and whether there is more before it. */
  longEnd(attempt: Attempt): { text: string; cut: boolean } {
    const bytes = Buffer.from(readLogEnd(this.#log(attempt), PAGER_BYTES));
    const cut = bytes.length >= PAGER_BYTES;
    const firstBreak = cut ? bytes.subarray(0, -1).indexOf("\n") : -1;
    const readable = readableOutput(this.#store, attempt);
    const text = `${readable(bytes.subarray(firstBreak + 1))}${readable(null)}`;
    const check = checkLog(this.#store.runDir, attempt);
    const checked = check ? checkHeading(attempt) + readLogEnd(check, PAGER_BYTES) : "";
    return { text: plainOutput(text + checked).trimEnd(), cut };
  }
}
