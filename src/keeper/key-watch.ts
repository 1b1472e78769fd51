/** When to look, counted from the last output or key. An editor settles down only after some seconds. */
const LOOKS_AFTER_MS = [1000, 3000, 8000];

/**
 * Detects that a quiet worker is waiting for keys. After the last look, it does nothing until more output or keys come.
 */
export class KeyWatch {
  readonly #look: () => string | null;
  readonly #onChange: (program: string | null) => void;
  #waiter: string | null = null;
  #stirredAtMs = 0;
  #keyAtMs = -Infinity;
  #timer: NodeJS.Timeout | undefined;
  #nextLook = -1;
  #isStopped = false;

  /** `look` gives the name of the program that waits, if one does. */
  constructor(look: () => string | null, onChange: (program: string | null) => void) {
    this.#look = look;
    this.#onChange = onChange;
    this.stir("output");
  }

  stir(by: "output" | "keys"): void {
    if (this.#isStopped) return;
    this.#stirredAtMs = performance.now();
    if (by === "keys") this.#keyAtMs = this.#stirredAtMs;
    // The echo of an answer that is being typed is no sign of work.
    else if (this.#stirredAtMs - this.#keyAtMs > 1000) this.#tell(null);
    if (this.#nextLook !== 0) this.#plan(0);
  }

  #plan(look: number): void {
    const quietMs = LOOKS_AFTER_MS[look];
    clearTimeout(this.#timer);
    this.#nextLook = look;
    if (quietMs === undefined) return;
    const since = this.#stirredAtMs;
    const onDue = (): void => {
      const isQuiet = this.#stirredAtMs === since;
      if (isQuiet || this.#waiter) this.#tell(this.#look());
      this.#plan(isQuiet ? look + 1 : 0);
    };
    this.#timer = setTimeout(onDue, since + quietMs - performance.now());
  }

  #tell(waiter: string | null): void {
    if (waiter === this.#waiter) return;
    this.#waiter = waiter;
    this.#onChange(waiter);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    this.#tell(null);
  }
}
