import { existsSync, mkdirSync, readFileSync } from "node:fs";
import type { AttemptKey } from "../../core/events/index.js";
import { LIMITS } from "../../core/limits.js";
import type { JobHandle } from "../../jobs/provider.js";
import { attemptFile, taskFolder } from "../../journal/layout.js";
import { LogWriter } from "../../journal/log-writer.js";
import { writeWhole } from "../../os/files.js";

/** Joins the overlapping ends of a job's output into its attempt's log, and says where some was missed. */
export class JobLog {
  readonly #writer: LogWriter;
  /** The file that stores `#copied` for a later runner. */
  readonly #mark: string;
  #copied: number;

  constructor(runDir: string, key: AttemptKey) {
    mkdirSync(taskFolder(runDir, key.taskId), { recursive: true, mode: 0o700 });
    this.#writer = new LogWriter(attemptFile(runDir, key, "log"), LIMITS.logBytes, () => {});
    this.#mark = attemptFile(runDir, key, "copied");
    this.#copied = existsSync(this.#mark) ? Number(readFileSync(this.#mark, "utf8")) || 0 : 0;
  }

  get isEmpty(): boolean {
    return this.#copied === 0;
  }

  add(log: JobHandle["log"]): void {
    if (!log || log.offset + log.text.length <= this.#copied) return;
    const missed = log.offset - this.#copied;
    const gap = missed > 0 ? `\n[paneward: ${missed} characters of output were not passed on]\n` : "";
    this.#writer.write(Buffer.from(gap + log.text.slice(Math.max(0, -missed))));
    this.#copied = log.offset + log.text.length;
    writeWhole(this.#mark, String(this.#copied));
  }

  close(): void {
    this.#writer.close();
  }
}
