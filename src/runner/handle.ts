/** A runner that this process started, here or in a process of its own. */
export interface RunnerHandle {
  /** Settles when the runner has gone, for whatever cause. If the runner gave up, this rejects with the reason. */
  done: Promise<void>;
  /** Variables that the run began with and that its workers no longer get. */
  missingVariables: string[];
  /** Lets this process exit while the run is unfinished. */
  leave(): void;
}
