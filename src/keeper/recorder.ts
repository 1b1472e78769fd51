import { existsSync } from "node:fs";
import type { Draft } from "../core/events/index.js";
import type { RunAddress } from "../core/quote.js";
import { appendEvents, openJournal } from "../journal/append.js";
import { reserveRoom } from "../os/reserve.js";

const RETRY_MS = 500;
/** Room for the records of a run that is stopped on a full disk. */
const RESERVED_BYTES = 64 * 1024;

/** The keeper's hand on the journal. What it has seen happen is never dropped, even on a full disk. */
export class Recorder {
  readonly #run: RunAddress;
  /** Still leads to the journal when its folder has been moved, so that finished work is not run again there. */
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

  /** Records facts after one look, without waiting, at what else has come: a start can take them along. */
  factSoon(...events: Draft[]): void {
    this.#backlog.push(...events);
    setImmediate(() => setImmediate(() => this.fact()));
  }

  /** Records what is about to be done, or throws, in which case it must not be done. */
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
