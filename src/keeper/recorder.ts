import { existsSync } from "node:fs";
import type { Draft } from "../core/events/index.js";
import type { RunAddress } from "../core/quote.js";
import { appendEvents, openJournal } from "../journal/append.js";
import { reserveRoom } from "../os/reserve.js";

const RETRY_MS = 500;
/** Room for the records of a run that is stopped on a full disk. */
const RESERVED_BYTES = 64 * 1024;

/** Writes the keeper's events to the journal. An event that has happened is never dropped, even on a full disk. */
export class Recorder {
  readonly #run: RunAddress;
  /**
   * An open descriptor of the journal. It still works after the run's folder has been moved, so finished work is
   * recorded and is not run again from the new place.
   */
  readonly #held: number;
  #backlog: Draft[] = [];
  #retry: NodeJS.Timeout | undefined;

  constructor(run: RunAddress) {
    this.#run = run;
    this.#held = openJournal(run);
  }

  get hasBacklog(): boolean {
    return this.#backlog.length > 0;
  }

  /** Records a fact now, or as soon as the journal takes it. */
  fact(...events: Draft[]): void {
    this.#backlog.push(...events);
    try {
      this.flush();
    } catch {
      this.#retry ??= setInterval(() => this.fact(), RETRY_MS);
    }
  }

  /** Records facts after one more turn of the event loop. If a start comes in that turn, they share its write. */
  factSoon(...events: Draft[]): void {
    this.#backlog.push(...events);
    setImmediate(() => setImmediate(() => this.fact()));
  }

  /** Records what is about to be done. If this throws, the caller must not do it. */
  intent(event: Draft, fsync: boolean): void {
    reserveRoom(this.#held, RESERVED_BYTES);
    appendEvents(this.#run, [...this.#backlog, event], { fsync });
    this.#backlog = [];
  }

  flush(): void {
    // After a partial write some events are written twice, which the fold allows.
    try {
      if (this.hasBacklog) appendEvents(this.#run, this.#backlog);
    } catch (error) {
      if (existsSync(this.#run.runDir)) throw error;
      appendEvents(this.#run, this.#backlog, { fd: this.#held });
    }
    this.#backlog = [];
    clearInterval(this.#retry);
    this.#retry = undefined;
  }
}
