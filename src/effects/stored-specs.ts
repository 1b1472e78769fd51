import { mkdirSync, readFileSync } from "node:fs";
import { memberSpec } from "../core/member-spec.js";
import { needsOf } from "../core/select.js";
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
      this.#specs.get(taskId) ??
      this.#ofMember(taskId) ??
      JSON.parse(readFileSync(specFile(this.store.runDir, taskId), "utf8"));
    this.#specs.set(taskId, spec);
    return spec;
  }

  /** A task whose item was found during the run has no file: its definition follows from its group's. */
  #ofMember(id: string): TaskSpec | undefined {
    const { state } = this.store;
    const task = state.tasks.get(id);
    if (!task?.plan.member) return undefined;
    const group = this.of(task.plan.member.group);
    const partners = needsOf(state, task).filter(({ plan }) =>
      group.each?.pairs.includes(plan.member?.group ?? ""),
    );
    const { item } = task.plan.member;
    const partnerOf = (other: string): string =>
      partners.find(({ plan }) => plan.member?.group === other && plan.member.item === item)?.plan.id ??
      other;
    return memberSpec(group, { id, item }, partnerOf);
  }

  protected save(spec: TaskSpec): void {
    const { runDir } = this.store;
    mkdirSync(taskFolder(runDir, spec.id), { recursive: true, mode: 0o700 });
    writeWhole(specFile(runDir, spec.id), `${JSON.stringify(spec)}\n`, { fsync: true });
    this.#specs.set(spec.id, spec);
  }
}
