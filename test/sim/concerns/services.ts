import { hasEnded, needsOf } from "../../../src/core/select.js";
import { outcomeOf } from "../../../src/core/stage.js";

/** Services: none is used before it is ready, stopped while it is needed, or left running when it is not. */
export function services(world) {
  const { random } = world;
  const share = random.pick([0, 0, 0.5]);
  /** The attempts whose `ready` command has really succeeded. */
  const answered = new Set();
  const nameOf = ({ taskId, attempt }) => `${taskId}#${attempt}`;
  const servicesOf = (state, task) => needsOf(state, task).filter(({ plan }) => plan.service);
  const clientsOf = (state, { plan: { id } }) =>
    [...state.tasks.values()].filter((task) => !hasEnded(task) && task.plan.needs.includes(id));

  return {
    shapeTask(spec) {
      if (spec.work.kind !== "command" || spec.each || spec.id.includes(".") || !random.chance(share)) return;
      spec.ready = { run: "true", timeoutMs: 3000 };
      Object.assign(spec, { check: undefined, merge: undefined, keepChildren: false });
    },
    endings: {
      /** Most go on until they are stopped. The others exit, and that is a failure whatever the code. */
      *service(tree) {
        if (random.chance(0.75)) yield () => false;
        tree.failed = true;
        tree.end(random.pick([0, 7]));
      },
    },
    afterStepEnds(key, outcome) {
      if (key.step !== "ready") return;
      if (outcome === "succeeded") answered.add(nameOf(key));
      else world.treeOf(key).failed = true;
    },
    beforeEvent(event, writer) {
      const { type, taskId } = event;
      if (writer !== "runner") return;
      // A runner is judged by what it has read.
      const { state } = world.runner;
      const task = state.tasks.get(taskId);
      if (type === "task.started") {
        for (const { plan, attempts } of servicesOf(state, task)) {
          const isUp = answered.has(nameOf(attempts.at(-1))) && !outcomeOf(attempts.at(-1));
          world.check(isUp, "never a false success", `${taskId} starts while ${plan.id} is not ready`);
        }
      }
      if (type === "service.released") {
        world.check(
          clientsOf(state, task).length === 0,
          "a good guest",
          `${taskId} is stopped while it is needed`,
        );
        world.check(answered.has(nameOf(event)), "never a false success", `${taskId} was never ready`);
        Object.assign(world.treeOf(event), { succeeded: true, reported: true });
      }
      if (type === "task.lost_service") {
        const isGone = servicesOf(state, task).some(({ error }) => error);
        world.check(isGone, "a good guest", `${taskId} is stopped for a service that is there`);
        world.lostService.add(taskId);
      }
    },
    atRest({ state, windingDown }) {
      if (windingDown || state.cancelling) return;
      for (const task of state.index.active) {
        const { plan, attempts, stop, serving } = task;
        const isAtWork = stop === null && !outcomeOf(attempts.at(-1));
        if (isAtWork && serving && !attempts.at(-1).hangUp)
          world.check(clientsOf(state, task).length > 0, "bounded", `${plan.id} goes on unneeded`);
        const dead = servicesOf(state, task).find(({ error }) => error);
        world.check(!(isAtWork && dead), "never a false success", `${plan.id} goes on without its service`);
      }
    },
  };
}
