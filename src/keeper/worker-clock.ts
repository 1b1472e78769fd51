import { after, Countdown } from "../os/timer.js";

/** Time enough for a waiter whose runner has gone to call the keeper itself. */
const HANDOVER_MS = 2000;

/** An attempt's timeout, which stands still while the worker waits for a person. */
export class WorkerClock {
  readonly #countdown: Countdown | null;
  #running = false;
  #pausedByRunner = false;
  #waiters = 0;
  #cancelHandover: (() => void) | undefined;

  constructor(timeoutMs: number | null, onZero: () => void) {
    this.#countdown = timeoutMs === null ? null : new Countdown(timeoutMs, onZero);
  }

  #update(): void {
    if (this.#running && !this.#pausedByRunner && this.#waiters === 0) this.#countdown?.run();
    else this.#countdown?.pause();
  }

  setRunning(running: boolean): void {
    this.#running = running;
    this.#update();
  }

  setPaused(paused: boolean): void {
    this.#cancelHandover?.();
    this.#pausedByRunner = paused;
    this.#update();
  }

  /** Lifts the runner's pause after a short delay, since with no runner nobody would notice that a waiter has gone. */
  runnerLeft(): void {
    if (!this.#pausedByRunner) return;
    this.#cancelHandover?.();
    this.#cancelHandover = after(HANDOVER_MS, () => this.setPaused(false));
  }

  /** Pauses the clock until the returned function is called. */
  addWaiter(): () => void {
    this.#waiters++;
    this.#update();
    return () => {
      this.#waiters--;
      this.#update();
    };
  }
}
