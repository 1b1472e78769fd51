import { dirname } from "node:path";
import { requireCountable } from "../agents/enforceable.js";
import { limitedMeasures } from "../core/budget.js";
import type { TaskPlan } from "../core/events/task.js";
import { planOf } from "../core/initial-state.js";
import type { Task } from "../core/state.js";
import type { Environment, Team } from "../core/team.js";
import { buildTask } from "../team/build.js";
import type { KnownTasks } from "../team/draft.js";
import { EarlierTasks } from "./earlier-tasks.js";
import { StoredSpecs } from "./stored-specs.js";

/** The definitions of a live run's tasks, to which more can be added. */
export class Specs extends StoredSpecs {
  /** Checks and stores a task that is about to be added. */
  add(
    id: string,
    input: Record<string, unknown>,
    parent: Task | null,
    options: { env: Environment; jobProviders: string[] },
  ): TaskPlan {
    const team = this.#teamUnder(parent);
    const earlier = new EarlierTasks(dirname(dirname(this.store.runDir)));
    const linking = { ...options, ...this.#allBut(id), earlierSpec: earlier.specOf };
    const spec = earlier.admit(buildTask(team, id, input, linking), team);
    // Only the operator may take a task out from under a budget.
    const isExempt = parent === null && spec.budget === false;
    requireCountable(
      spec,
      team.agents,
      !isExempt && limitedMeasures(this.store.state, parent ?? undefined).length > 0,
    );
    this.save(spec);
    return planOf(spec);
  }

  /**
   * The team as a child of `parent` sees it. A child defaults to its parent's folder and variables, and to no merge.
   */
  #teamUnder(parent: Task | null): Team {
    const { team } = this.store.setup;
    if (!parent) return team;
    const { cwd, env } = this.of(parent.plan.id);
    return { ...team, taskDefaults: { ...team.taskDefaults, cwd, env, interactive: false, merge: false } };
  }

  /** The run's tasks except `id`, so that a task that is defined again does not clash with its old definition. */
  #allBut(id: string): KnownTasks {
    const { tasks } = this.store.state;
    const hasTask = (other: string): boolean => other !== id && tasks.has(other);
    return {
      hasTask,
      taskIds: () => (tasks.has(id) ? [...tasks.keys()].filter(hasTask) : tasks.keys()),
      specOf: (other) => (hasTask(other) ? this.of(other) : undefined),
    };
  }
}
