import { statSync } from "node:fs";
import { endOf, latestOutput } from "../../agents/last-output.js";
import { readableOutput } from "../../api/streams.js";
import { LIMITS } from "../../core/limits.js";
import { plainOutput } from "../../core/plain-text.js";
import { remainsOf } from "../../core/stage.js";
import type { Attempt } from "../../core/state.js";
import { attemptFile } from "../../journal/layout.js";
import { readLogEnd } from "../../journal/log-reader.js";
import { LOGGED_STEPS, stepHeading, stepInView, stepLog } from "../../journal/step-log.js";
import type { RunStore } from "../../journal/store.js";
import { Conversations } from "./conversations.js";

const KEPT_LINES = 60;
const KEPT_ATTEMPTS = 256;
const LINE_CHARACTERS = 4096;
const PAGER_BYTES = 128 * 1024;

/** The attempts' last output, from their screens or their logs. It is read again only when it has changed. */
export class Outputs {
  readonly #store: RunStore;
  readonly #conversations: Conversations;
  readonly #kept = new Map<Attempt, { version: number; lines: string[] }>();

  constructor(store: RunStore) {
    this.#store = store;
    this.#conversations = new Conversations(store, PAGER_BYTES);
  }

  #log(attempt: Attempt): string {
    return attemptFile(this.#store.runDir, attempt, "log");
  }

  /** A number that changes whenever the attempt's output may have changed. */
  versionOf(attempt: Attempt): number {
    const shown = stepInView(attempt);
    const log = shown && stepLog(this.#store.runDir, attempt, shown.step);
    if (log) {
      const { size = 0, ino = 0 } = statSync(log, { throwIfNoEntry: false }) ?? {};
      return -2 - size - ino;
    }
    if (remainsOf(attempt)) return -1;
    const screen = statSync(attemptFile(this.#store.runDir, attempt, "screen"), { throwIfNoEntry: false });
    const size = statSync(this.#log(attempt), { throwIfNoEntry: false })?.size ?? 0;
    // Near its limit, a log goes on in other files, so its size shows no change. The clock is used instead.
    const ofLog = size < LIMITS.logBytes / 4 ? size : Math.floor(Date.now() / 1000);
    return ofLog + (screen?.mtimeMs ?? 0) + (this.#conversations.endOf(attempt)?.length ?? 0);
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

  /** The one line that best says what an attempt is doing. */
  latestLine(attempt: Attempt | undefined): string {
    const said = attempt && !stepInView(attempt) && this.#conversations.endOf(attempt);
    return (said ? endOf(said.text.slice(-LINE_CHARACTERS), 1) : this.lastLines(attempt)).at(-1) ?? "";
  }

  /** The end of an attempt's output, for the pager. `cut` says whether earlier output was left out. */
  longEnd(attempt: Attempt): { text: string; cut: boolean } {
    const bytes = Buffer.from(readLogEnd(this.#log(attempt), PAGER_BYTES));
    const said = this.#conversations.endOf(attempt);
    const cut = (said ?? bytes).length >= PAGER_BYTES;
    const firstBreak = cut ? bytes.subarray(0, -1).indexOf("\n") : -1;
    const readable = readableOutput(this.#store, attempt);
    const text = said?.text ?? `${readable(bytes.subarray(firstBreak + 1))}${readable(null)}`;
    const later = LOGGED_STEPS.map((step) => {
      const log = stepLog(this.#store.runDir, attempt, step);
      return log ? stepHeading(attempt, step) + readLogEnd(log, PAGER_BYTES) : "";
    });
    return { text: plainOutput(text + later.join("")).trimEnd(), cut };
  }
}
