import { membersOrSelf, needsOf } from "../../../src/core/select.js";

/** A success that is not marked stale was made from the work that its needs have today. */
export function stale(world) {
  const startedAt = new Map();
  return {
    afterEvent({ type, taskId }) {
      if (type === "task.started") startedAt.set(taskId, world.journal.length);
    },
    atEnd() {
      for (const task of world.state.tasks.values()) {
        if (task.phase !== "succeeded" || task.stale || task.plan.group) continue;
        for (const need of needsOf(world.state, task).flatMap((one) => membersOrSelf(world.state, one))) {
          // Neither a service nor a group with no items makes any work.
          if (need.plan.service || need.plan.group) continue;
          const [id, needId] = [task.plan.id, need.plan.id];
          const current =
            need.phase === "succeeded" && !need.stale && startedAt.get(needId) <= startedAt.get(id);
          world.check(
            current,
            "never a false success",
            `${id} ran on old work of ${needId}, and is not stale`,
          );
        }
      }
    },
  };
}
