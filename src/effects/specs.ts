import { mkdirSync, readFileSync } from "node:fs";
import type { TaskPlan } from "../core/events/task.js";
import { planOf } from "../core/initial-state.js";
import type { Task } from "../core/state.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { specFile, taskFolder } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import { writeWhole } from "../os/files.js";
import { buildTask } from "../team/build.js";

/** The whole definitions of a run's tasks: the team's, as it was at the start, and those added since. */
export class Specs {
  readonly #store: RunStore;
  readonly #specs: Map<string, TaskSpec>;

  constructor(store: RunStore) {
    this.#store = store;
    this.#specs = new Map(store.setup.team.tasks.map((spec) => [spec.id, spec]));
  }

  of(taskId: string): TaskSpec {
    const spec: TaskSpec =
      this.#specs.get(taskId) ?? JSON.parse(readFileSync(specFile(this.#store.runDir, taskId), "utf8"));
    this.#specs.set(taskId, spec);
    return spec;
  }

  /** Checks and stores a task that is about to be added. A child has its parent's variables under its own. */
  add(
    id: string,
    input: Record<string, unknown>,
    parent: Task | null,
    options: { env: Environment; jobProviders: string[] },
  ): TaskPlan {
    const { setup, state, runDir } = this.#store;
    // A task that is defined anew does not clash with itself.
    const known = {
      hasTask: (other: string) => other !== id && state.tasks.has(other),
      taskIds: () =>
        state.tasks.has(id) ? [...state.tasks.keys()].filter((other) => other !== id) : state.tasks.keys(),
    };
    const inherited = parent && this.of(parent.plan.id);
    const keys = inherited ? { cwd: inherited.cwd, ...input } : input;
    const spec = buildTask(setup.team, id, keys, { ...options, ...known });
    if (inherited) {
      // `spec.env` has the team's variables too, which must not undo the parent's own values for them.
      const given = Object.keys(input.env ?? {});
      const own = Object.entries(spec.env).filter(([name]) => given.includes(name));
      spec.env = { ...spec.env, ...inherited.env, ...Object.fromEntries(own) };
    }
    mkdirSync(taskFolder(runDir, spec.id), { recursive: true, mode: 0o700 });
    writeWhole(specFile(runDir, spec.id), `${JSON.stringify(spec)}\n`, { fsync: true });
    this.#specs.set(spec.id, spec);
    return planOf(spec);
  }
}
