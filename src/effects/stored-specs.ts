import { mkdirSync, readFileSync } from "node:fs";
import type { TaskSpec } from "../core/team.js";
import { specFile, taskFolder } from "../journal/layout.js";
import type { RunStore } from "../journal/store.js";
import { writeWhole } from "../os/files.js";

/** The whole definitions of a run's tasks: the team's, as it was at the start, and those added since. */
export class StoredSpecs {
  readonly store: RunStore;
  readonly #specs: Map<string, TaskSpec>;

  constructor(store: RunStore) {
    this.store = store;
    this.#specs = new Map(store.setup.team.tasks.map((spec) => [spec.id, spec]));
  }

  of(taskId: string): TaskSpec {
    const spec: TaskSpec =
      this.#specs.get(taskId) ?? JSON.parse(readFileSync(specFile(this.store.runDir, taskId), "utf8"));
    this.#specs.set(taskId, spec);
    return spec;
  }

  protected save(spec: TaskSpec): void {
    const { runDir } = this.store;
    mkdirSync(taskFolder(runDir, spec.id), { recursive: true, mode: 0o700 });
    writeWhole(specFile(runDir, spec.id), `${JSON.stringify(spec)}\n`, { fsync: true });
    this.#specs.set(spec.id, spec);
  }
}
