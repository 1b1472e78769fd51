import { panesInUse, placement } from "../core/decide/degrade.js";
import { codeOf, PanewardError, refusal, usageError } from "../core/errors.js";
import { lockoutOf } from "../core/report/status.js";
import type { Lockout } from "../core/report/types.js";
import { hasEnded, lostItsPane, requireTask } from "../core/select.js";
import type { RunState, Task } from "../core/state.js";
import { didYouMean } from "../core/suggest.js";
import type { Environment } from "../core/team.js";
import { RunStore } from "../journal/store.js";
import type {
  ControllerSnapshot,
  DegradedAttempt,
  SurfaceController,
  WorkerInput,
  WorkerOutcome,
} from "./controller-types.js";
import { askAsOperator } from "./operator.js";
import { untilGone } from "./presence.js";
import type { Run } from "./run.js";
import { TaskEndings } from "./task-endings.js";
import { degradedOf, outcomeOf } from "./worker-outcome.js";

const KEYS = ["id", "run", "cwd", "env", "timeout", "visible", "tty", "keepChildren", "onSurfaceLoss"];

/** Checks only the names of the keys. Their values are checked when the task is added. */
function checkKeys(worker: WorkerInput): void {
  const remedy = `Give an object with id and run. It may have: ${KEYS.slice(2).join(", ")}.`;
  if (typeof worker?.id !== "string") throw usageError("bad_worker", "A worker needs an id.", remedy);
  const stray = Object.keys(worker).find((key) => !KEYS.includes(key));
  if (stray === undefined) return;
  throw usageError("bad_worker", `A worker has no key "${stray}".${didYouMean(stray, KEYS)}`, remedy);
}

function closed(): Error {
  const remedy = "Carry on with: createSurfaceController({ snapshot })";
  return refusal("controller_closed", "The controller has let go of its run.", remedy);
}

/** A controller over a run that is kept open. A task of that run is run again only when the caller asks. */
export class RunController implements SurfaceController {
  readonly run: Run;
  readonly #env: Environment;
  readonly #store: RunStore;
  readonly #endings: TaskEndings;
  readonly #told: Map<string, number>;
  readonly #drained: Map<string, number>;
  /** Spawns whose outcome the caller is still waiting for. */
  readonly #pending = new Map<string, Promise<WorkerOutcome>>();
  /** Requests are made one at a time, so that panes go to workers in the order of the spawns. */
  #admitted: Promise<unknown> = Promise.resolve();
  #ending: Promise<void> | null = null;

  constructor(run: Run, env: Environment, snapshot: ControllerSnapshot | undefined) {
    this.run = run;
    this.#env = env;
    this.#store = new RunStore(run.dir);
    this.#endings = new TaskEndings(this.#store);
    this.#told = new Map(snapshot?.told);
    this.#drained = new Map(snapshot?.drained);
    run
      .wait()
      .then(() => this.#store.sync())
      .then(closed, (error) => error)
      .then((reason) => this.#endings.stop(reason));
  }

  get #state(): RunState {
    this.#store.sync();
    return this.#store.state;
  }

  async spawn(worker: WorkerInput): Promise<WorkerOutcome> {
    checkKeys(worker);
    if (this.#ending) throw closed();
    const outcome = this.#pending.get(worker.id) ?? this.#see({ ...worker });
    this.#pending.set(worker.id, outcome);
    return outcome;
  }

  async #see(worker: WorkerInput): Promise<WorkerOutcome> {
    const admitted = this.#admitted.then(() => this.#admit(worker));
    this.#admitted = admitted.catch(() => {});
    try {
      const task = await admitted;
      // An operator may retry the task right after it ends. The wait then goes on.
      do await this.#endings.of(task);
      while (!hasEnded(task));
      this.#told.set(worker.id, task.attempts.length);
      return outcomeOf(this.#store, task);
    } finally {
      this.#pending.delete(worker.id);
    }
  }

  async #admit({ id, ...keys }: WorkerInput): Promise<Task> {
    const known = this.#state.tasks.get(id);
    const heardOf = known && hasEnded(known) && this.#told.get(id) === known.attempts.length;
    if (heardOf && known.error?.code === "still_running")
      throw new PanewardError("still_running", known.error);
    if (!known || (heardOf && known.phase !== "succeeded")) {
      const task = { ...keys, rerun: false };
      await askAsOperator(this.#store, this.#env, known ? "respawn" : "add-task", { id, task });
    }
    return requireTask(this.#state, id);
  }

  livePanes(): number {
    return panesInUse(this.#state);
  }

  wouldTryPane(id = ""): boolean {
    const state = this.#state;
    const task = state.tasks.get(id);
    const headlessOnly = task !== undefined && (task.headlessOnly || lostItsPane(task));
    const next = placement(state, { headlessOnly, plan: { visible: true } }, panesInUse(state));
    return next.wantsPane && !this.#ending;
  }

  lockout(): Lockout | null {
    return lockoutOf(this.#state);
  }

  drainDegraded(): DegradedAttempt[] {
    // A worker whose spawn is still pending is left for the next batch. Spawning its id again at this point would only
    // join the lost attempt.
    const batch = [...this.#state.tasks]
      .filter(([id, task]) => !this.#pending.has(id) && this.#drained.get(id) !== task.attempts.length)
      .flatMap(([, task]) => degradedOf(this.#store, task) ?? []);
    for (const { id, attempt } of batch) {
      this.#drained.set(id, attempt);
      this.#told.set(id, attempt);
    }
    return batch;
  }

  snapshot(): ControllerSnapshot {
    return { format: 1, runDir: this.run.dir, told: [...this.#told], drained: [...this.#drained] };
  }

  close(): Promise<void> {
    this.#ending ??= this.#admitted.then(async () => {
      const asked = this.#state.index.unfinished.size > 0 ? this.run.cancel() : this.run.seal();
      await asked.catch((error) => {
        if (codeOf(error) !== "run_ended") throw error;
      });
      await this.run.wait();
    });
    return this.#ending;
  }

  leave(): Promise<void> {
    this.#ending ??= this.#admitted.then(() => {
      this.run.leave();
      return untilGone(this.#store, ["runner"]);
    });
    return this.#ending;
  }
}
