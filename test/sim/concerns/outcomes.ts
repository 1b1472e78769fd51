import { faultOf, landFaultOf } from "../../../src/core/checks.js";
import { hasEnded, hasMembers, membersOrSelf } from "../../../src/core/select.js";
import { isUp } from "../../../src/core/services.js";
import { outcomeOf, verdictOf } from "../../../src/core/stage.js";
import { wasOrdered } from "./control.js";

const MAX_CRASH_REQUEUES = 3;

/** How tasks end and why they run again, held against what their workers really did. */
export function outcomes(world) {
  /** By task: its requeues by cause, since it was last retried on request. */
  const requeues = new Map();
  const lastTree = (task) => world.treeOf({ taskId: task.plan.id, attempt: task.attempts.length });
  let phaseBefore = null;

  function checkRequeue(task, cause) {
    const { id, retries, rerun } = task.plan;
    const kind = cause === "reboot" ? "keeper-died" : cause;
    const counts = requeues.get(id) ?? {};
    requeues.set(id, counts);
    counts[kind] = (counts[kind] ?? 0) + 1;
    const most = { retry: retries, "keeper-died": MAX_CRASH_REQUEUES, "surface-lost": 1 }[kind] ?? Infinity;
    world.check(counts[kind] <= most, "bounded", `${id} is requeued ${counts[kind]} times for ${kind}`);
    const wasLost = kind === "keeper-died" || kind === "surface-lost";
    world.check(rerun || !wasLost, "never a false success", `${id} has rerun: false and is repeated`);
    const tree = lastTree(task);
    if (wasLost && tree) {
      const reallyLost = kind === "surface-lost" ? tree.hungUp : !tree.keeper.alive;
      world.check(reallyLost, "never a false success", `${id} is run again for a loss that never was`);
    }
    if (kind === "check" || kind === "land" || (kind === "retry" && faultOf(task.attempts.at(-1)))) return;
    if (kind === "retry" && tree)
      world.check(tree.failed, "never lost", `${id} spends a retry on no failure`);
    if (kind === "message") return;
    const finished = verdictOf(task.attempts.at(-1))?.outcome === "succeeded";
    world.check(!finished, "never a false success", `${id} has finished and is run again`);
  }

  function checkEnd(task) {
    const { id, kind, needs } = task.plan;
    const { phase, error } = task;
    const tree = lastTree(task);
    const explained = phase === "succeeded" || (error?.code && error.message && error.remedy);
    world.check(explained, "never lost", `${id} is ${phase}, with no word of why or what to do`);
    if (phase === "cancelled" && !hasMembers(task))
      world.check(wasOrdered(world, id, ["cancel"]), "never lost", `nobody cancelled ${id}`);
    if (phase === "skipped") {
      const blocked = needs.some((need) => world.state.tasks.get(need).phase !== "succeeded");
      world.check(blocked, "never lost", `${id} is skipped although its needs are met`);
    }
    if (kind === "job" || task.plan.group || error?.code === "service_lost") return;
    if (phase === "succeeded") world.check(tree?.succeeded, "never a false success", `${id} did not finish`);
    const stepFailed = task.attempts.at(-1)?.steps.some(({ stage }) => stage.outcome !== "succeeded");
    if (phase === "failed" && error.code !== "check_failed" && !landFaultOf(task.attempts.at(-1)))
      world.check(tree ? tree.failed : stepFailed, "never lost", `${id} has failed, and its worker did not`);
  }

  return {
    beforeEvent({ taskId }) {
      phaseBefore = world.state.tasks.get(taskId)?.phase;
    },
    afterEvent({ type, taskId, data }) {
      const task = world.state.tasks.get(taskId);
      if (type === "task.retried") requeues.delete(taskId);
      if (!task || task.phase === phaseBefore || phaseBefore === undefined) return;
      if (type === "service.recalled") return void requeues.delete(taskId);
      if (!["queued", "active"].includes(phaseBefore) || type === "task.retried") {
        world.check(
          wasOrdered(world, taskId, ["retry", "budget"]) || (data.plan && phaseBefore !== "succeeded"),
          "never a false success",
          `${taskId} is revived unasked`,
        );
      }
      if (type === "task.requeued") checkRequeue(task, data.cause);
      if (hasEnded(task)) checkEnd(task);
      if (task.attempts.length === 0 || hasEnded(task)) requeues.delete(taskId);
    },
    beforeEffect({ type, taskId }, { state }) {
      if (type !== "launch") return;
      for (const need of state.tasks.get(taskId).plan.needs) {
        const hasDone = ({ plan, attempts }) =>
          plan.service ||
          plan.group?.size === 0 ||
          attempts.some((attempt) => outcomeOf(attempt) === "succeeded");
        const met = membersOrSelf(state, state.tasks.get(need)).every(hasDone);
        world.check(met, "never a false success", `${taskId} starts before ${need} has succeeded`);
      }
    },
    atRest({ state, windingDown }) {
      // Neither another task's back-off nor a cool-down keeps a plain command from starting.
      if (windingDown || state.cancelling) return;
      const working = [...state.index.active].filter(({ plan }) => !plan.service);
      for (const { plan, phase, parent } of state.tasks.values()) {
        if (phase !== "queued" || plan.kind !== "command" || parent !== null || plan.group) continue;
        if (working.length >= state.policy.concurrency && !plan.service) continue;
        const isMet = (need) => (need.plan.service ? isUp(need) : need.phase === "succeeded");
        const met =
          plan.needs.every((need) => isMet(state.tasks.get(need))) &&
          (plan.after ?? []).every((other) => hasEnded(state.tasks.get(other)));
        world.check(!met, "never lost", `${plan.id} could start, and does not`);
      }
    },
    atEnd() {
      const { finished, tasks } = world.state;
      const stuck = [...tasks.values()].filter((task) => !hasEnded(task)).map((task) => task.plan.id);
      world.check(finished && stuck.length === 0, "never lost", `the run is stuck, with ${stuck} unfinished`);
      const allSucceeded = [...tasks.values()].every(
        ({ phase, plan }) => phase === "succeeded" || (plan.optional && finished.status !== "cancelled"),
      );
      world.check(
        allSucceeded === (finished.status === "succeeded"),
        "never a false success",
        `the run's status, ${finished.status}, is not that of its tasks`,
      );
      for (const task of tasks.values()) {
        const blocked = task.plan.needs.some((need) => tasks.get(need).phase !== "succeeded");
        world.check(task.phase !== "skipped" || blocked, "never lost", `${task.plan.id} stays skipped`);
      }
    },
  };
}
