import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../core/errors.js";
import type { AttemptKey } from "../core/events/index.js";
import type { JobRecord, JobRun } from "../core/fold/jobs.js";
import { attemptFile } from "../journal/layout.js";
import { fsyncPath } from "../os/files.js";
import { parseObject } from "../wire/lines.js";

/**
 * A second record of each job request, in the task's folder.
 * The journal's readers skip a damaged line, so without the ledger a request that was sent could look unsent.
 * Each fact goes to the journal first, so after a crash the ledger never knows more than the journal.
 */
export class Ledger {
  readonly #runDir: string;
  readonly #key: AttemptKey;

  constructor(runDir: string, key: AttemptKey) {
    this.#runDir = runDir;
    this.#key = key;
  }

  #file(send: number): string {
    return attemptFile(this.#runDir, this.#key, `request-${send}.jsonl`);
  }

  /** Gives false if this send has been claimed before. */
  claim(request: JobRecord): boolean {
    const file = this.#file(request.send);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    try {
      writeFileSync(file, `${JSON.stringify(request)}\n`, { flag: "wx", mode: 0o600 });
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false;
      throw error;
    }
    for (const path of [file, dirname(file), dirname(dirname(file))]) fsyncPath(path);
    return true;
  }

  noteJob(send: number, jobId: string): void {
    appendFileSync(this.#file(send), `\n${JSON.stringify({ jobId })}\n`, { mode: 0o600 });
  }

  /** Describes a fact that the ledger holds and that the journal lacks or contradicts. Null if they agree. */
  disagreement({ request, jobId }: JobRun): string | null {
    const send = request?.send ?? 0;
    if (existsSync(this.#file(send + 1))) return `the journal lacks the request in ${this.#file(send + 1)}`;
    if (!request) return jobId === null ? null : "the journal lacks its request";
    const file = this.#file(send);
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
    const kept: Record<string, unknown> = Object.assign({}, ...lines.map(parseObject));
    const told: Record<string, unknown> = { ...request, jobId };
    const field = Object.keys(kept).find((name) => kept[name] !== told[name]);
    return field ? `the journal lacks the ${field} ${kept[field]}, which is in ${file}` : null;
  }
}
