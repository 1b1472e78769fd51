import type { Problem } from "../core/errors.js";
import { formatBytes, LIMITS } from "../core/limits.js";
import { LogWriter } from "../journal/log-writer.js";

export interface LogHooks {
  /** `onFull` is called when the disk is full, and `onRoom` when it has room again. No output is lost in between. */
  onFull(error: unknown): void;
  onRoom(): void;
  /** A file has met a limit that no wait will lift. */
  onLimit(problem: Problem): void;
}

/** The files that one worker's output goes to. */
export class WorkerLogs {
  readonly #hooks: LogHooks;
  readonly #writers: LogWriter[] = [];
  #lostBytes = 0;
  #givenUp = false;

  constructor(hooks: LogHooks) {
    this.#hooks = hooks;
  }

  /** Why some output is waiting to be written, if any is. */
  get obstacle(): unknown {
    return this.#writers.find((writer) => writer.obstacle)?.obstacle;
  }

  get warning(): string | null {
    return this.#lostBytes > 0 ? `${formatBytes(this.#lostBytes)} of its output could not be stored.` : null;
  }

  open(path: string): (bytes: Buffer) => void {
    const writer = new LogWriter(path, LIMITS.logBytes, () => this.obstacle || this.#hooks.onRoom());
    this.#writers.push(writer);
    return (bytes) => {
      if (writer.write(bytes)) return;
      if (this.#givenUp) this.giveUp();
      else if (!writer.isTooLarge) this.#hooks.onFull(writer.obstacle);
      else {
        this.giveUp();
        const message = `Its output does not fit in ${path}, which has met the limit on a file's size (ulimit -f).`;
        this.#hooks.onLimit({ code: "system_limit", message, remedy: "" });
      }
    };
  }

  retry(): void {
    for (const writer of this.#writers) writer.retry();
  }

  /** Drops what cannot be written, from here on. */
  giveUp(): void {
    this.#givenUp = true;
    for (const writer of this.#writers) this.#lostBytes += writer.discard();
  }

  /** Gives a promise for each file that is not wholly written yet. */
  close(): Promise<void>[] {
    return this.#writers.flatMap((writer) => writer.close() ?? []);
  }
}
