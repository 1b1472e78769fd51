import { realpathSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { hasMembers, needsOf, requireTask } from "../core/select.js";
import { isNeeded } from "../core/services.js";
import type { Task } from "../core/state.js";
import type { TaskSpec, Team } from "../core/team.js";
import { listItems } from "../effects/list-items.js";
import { StoredSpecs } from "../effects/stored-specs.js";
import { findRun } from "../journal/find-run.js";
import { runFolder, runIdsIn, type Whereabouts } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import { orderByNeeds } from "../team/graph.js";
import { canCarryOver, carryOver } from "./carry-over.js";
import { ifReadable, isSameTeam } from "./earlier-runs.js";

/** These keys set a task's limits and where it is shown. Changing them does not affect what the task has produced. */
const BESIDE_THE_WORK = new Set([
  "timeoutMs",
  "graceMs",
  "retries",
  "rerun",
  "visible",
  "onSurfaceLoss",
  "approvalMode",
  "budget",
]);

/** Opens the run with the given id, or for `true` the team's latest run. Null if the team has had no run. */
export function runToReuse(
  choice: string | true,
  team: Team,
  where: Whereabouts & { stateDir: string },
): RunStore | null {
  if (choice !== true) return new RunStore(findRun({ ...where, runId: choice }));
  for (const runId of runIdsIn(where.stateDir)) {
    const store = ifReadable(() => new RunStore(realpathSync(runFolder(where.stateDir, runId))));
    if (store && isSameTeam(store.setup.team, team)) return store;
  }
  return null;
}

function definitionOf(specs: StoredSpecs, id: string): unknown {
  const spec: TaskSpec = specs.of(id);
  const { work } = spec;
  const tiers = work.kind === "agent" ? work.tiers : (work.kind === "job" && work.agent?.tiers) || [];
  const own = Object.entries(spec).filter(([key]) => !BESIDE_THE_WORK.has(key));
  return [Object.fromEntries(own), tiers.map((name) => specs.store.setup.team.agents[name])];
}

/**
 * Copies an earlier run's successes into a run that has not begun. A success is copied only if the task's definition
 * and inputs are unchanged.
 */
export function reuseSuccesses(store: RunStore, earlier: RunStore): void {
  const { state } = store;
  const [now, then] = [new StoredSpecs(store), new StoredSpecs(earlier)];
  const unchanged = new Set<string>();
  const services: [Task, Task][] = [];
  const hasSameInputs = ({ plan: { needs, after = [] } }: Task): boolean =>
    [...needs, ...after].every((id) => unchanged.has(id));

  function judge(task: Task): void {
    const { id, group, needs, service } = task.plan;
    const old = earlier.state.tasks.get(id);
    if (old?.phase !== "succeeded" || old.stale || !hasSameInputs(task)) return;
    const isSame = group
      ? old.plan.group?.size === group.size && isDeepStrictEqual(old.plan.needs, needs)
      : isDeepStrictEqual(definitionOf(now, id), definitionOf(then, id)) && canCarryOver(earlier, old);
    if (!isSame) return;
    unchanged.add(id);
    if (service) services.unshift([task, old]);
    else if (!group) carryOver(earlier, old, store);
  }

  /**
   * A group normally lists its items during the run. If no task before the group has to run again, the items can be
   * listed at once.
   */
  function expand(group: Task): void {
    const { needs, after = [], group: { pairs = [] } = {} } = group.plan;
    const isSettled = (id: string): boolean =>
      pairs.includes(id) ? requireTask(state, id).plan.group?.size !== null : unchanged.has(id);
    const listed = [...needs, ...after].every(isSettled) ? listItems(now, group) : null;
    if (listed?.type !== "group.expanded") return;
    store.append([listed]);
    if (hasMembers(group)) for (const member of needsOf(state, group)) judge(member);
  }

  const nodes = store.setup.team.tasks.map(({ id, needs, after = [] }) => ({
    id,
    needs: [...needs, ...after],
  }));
  for (const { id } of orderByNeeds(nodes).order) {
    const task = requireTask(state, id);
    if (task.plan.group?.size === null) expand(task);
    judge(task);
  }
  for (const [service, old] of services) if (!isNeeded(state, service)) carryOver(earlier, old, store);
}
