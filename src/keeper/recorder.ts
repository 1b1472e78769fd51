import type { Draft } from "../core/events/index.js";
import { appendEvents, type RunAddress } from "../journal/append.js";

const RETRY_MS = 500;

/** The keeper's hand on the journal. What it has seen happen is never dropped, even on a full disk. */
export class Recorder {
  readonly #run: RunAddress;
  #backlog: Draft[] = [];
  #retry: NodeJS.Timeout | undefined;

  constructor(run: RunAddress) {
    this.#run = run;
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

  /** Records a fact within this turn of the event loop, so that a start which follows can take it along. */
  factSoon(event: Draft): void {
    this.#backlog.push(event);
    setImmediate(() => this.fact());
  }

  /** Records what is about to be done, or throws, in which case it must not be done. */
  intent(event: Draft, fsync: boolean): void {
    appendEvents(this.#run, [...this.#backlog, event], { fsync });
    this.#backlog = [];
  }

  flush(): void {
    // After a partial write some events are written twice, which the fold allows.
    if (this.hasBacklog) appendEvents(this.#run, this.#backlog);
    this.#backlog = [];
    clearInterval(this.#retry);
    this.#retry = undefined;
  }
}
