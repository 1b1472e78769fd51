import type { Draft } from "../core/events/index.js";
import type { Attempt, Task } from "../core/state.js";
import type { Environment, TaskSpec } from "../core/team.js";
import type { JobProvider } from "../jobs/provider.js";
import type { RunStore } from "../journal/store.js";
import type { KeeperClient } from "../keeper/client.js";
import type { Specs } from "./specs.js";

/** What the code that performs effects may use of its runner. */
export interface RunnerContext {
  store: RunStore;
  specs: Specs;
  /** The caller's environment, as workers inherit it. */
  env(): Environment;
  /** The argv that starts `paneward`. It stays valid for as long as the run lasts. */
  paneward: string[];
  binFolder: string;
  /** The current time, for comparing with the times in the state. */
  now(): number;
  /** The job providers that were passed to the library. */
  jobProviders: Record<string, JobProvider>;
  keeper(): KeeperClient;
  /** Appends events, and has the runner decide again. It throws if the journal cannot be written. */
  record(events: Draft[]): void;
  warn(message: string, error: unknown): void;
}

/** The attempt that an effect is about. `signal` aborts when the state no longer calls for the effect. */
export interface Subject {
  task: Task;
  attempt: Attempt;
  spec: TaskSpec;
  signal: AbortSignal;
}
