import { endTask } from "../../../src/core/decide/end-task.js";
import { attemptEvent } from "../../../src/core/events/draft.js";
import { pairingOf } from "../../../src/core/fold/groups.js";
import { memberSpec } from "../../../src/core/member-spec.js";
import { nameMembers, partnersFor } from "../../../src/core/members.js";
import { hasEnded, membersOrSelf } from "../../../src/core/select.js";

/** Groups and `after`: items are listed once, a group ends as its tasks did, and a clean-up comes last. */
export function groups(world) {
  const { random } = world;
  const [groupShare, afterShare] = [random.pick([0, 0, 0.3]), random.pick([0, 0, 0.4])];
  /** By group: the ids of its tasks, as they were first on record. */
  const recorded = new Map();
  const startedAt = new Map();
  const taskOf = (id) => world.state.tasks.get(id);

  function shapeGroup(spec, earlier) {
    const paired = earlier.find(({ id, each }) => each && spec.needs.includes(id) && random.chance(0.7));
    if (earlier.some(({ id, each }) => each && id === spec.followUp?.taskId && id !== paired?.id))
      spec.followUp = null;
    spec.each = { source: { glob: ["*"] }, pairs: paired ? [paired.id] : [], size: null };
  }

  function checkGroup({ plan: { id }, phase }) {
    const members = (recorded.get(id) ?? []).map(taskOf);
    world.check(members.every(hasEnded), "never a false success", `${id} has ended before its tasks`);
    const isWhole = recorded.has(id) && members.every((member) => member.phase === "succeeded");
    if (phase === "succeeded" || members.length > 0)
      world.check(isWhole === (phase === "succeeded"), "never a false success", `${id} is wrongly ${phase}`);
  }

  return {
    shapeTask(spec, earlier) {
      // A child has none of these.
      if (spec.id.includes(".")) return;
      const others = earlier.filter(({ id, ready }) => !ready && !spec.needs.includes(id));
      const after = others.filter(() => random.chance(afterShare)).map(({ id }) => id);
      if (after.length > 0) spec.after = after;
      if (random.chance(groupShare)) shapeGroup(spec, earlier);
      else if (earlier.some(({ id, each }) => each && id === spec.followUp?.taskId)) spec.followUp = null;
    },
    effects: {
      *"list-items"({ effect, runner, signal }) {
        yield;
        if (signal.aborted) return;
        const { state } = runner;
        const group = state.tasks.get(effect.taskId);
        const pairing = pairingOf(state, group);
        // The files differ at each look.
        const [paired] = pairing.values();
        const items = paired ? [...paired.keys()] : ["a", "b", "c"].filter(() => random.chance(0.6));
        if (random.chance(0.1))
          return runner.record([endTask(state, group, "failed", { code: "bad_item", message: "No." })]);
        const members = nameMembers(group.plan.id, items, { takenIds: new Set(), pairing });
        runner.record([attemptEvent(effect, "group.expanded", { members })]);
      },
    },
    afterEvent({ type, taskId, data }) {
      const task = taskOf(taskId);
      if (type === "task.started") startedAt.set(taskId, world.journal.length);
      if (type === "task.started") world.check(!task.plan.group, "bounded", `the group ${taskId} runs`);
      if (task?.plan.group && hasEnded(task)) checkGroup(task);
      if (type !== "group.expanded" || task.plan.group.size === null) return;
      const ids = data.members.map(({ id }) => id);
      world.check(
        `${recorded.get(taskId) ?? ids}` === `${ids}`,
        "never twice at once",
        `${taskId} has other items`,
      );
      recorded.set(taskId, ids);
      const pairing = pairingOf(world.state, task);
      for (const member of data.members) {
        const spec = memberSpec(world.specs.get(taskId), member, partnersFor(member.item, pairing));
        world.specs.set(member.id, spec);
        world.check(
          `${spec.needs}` === `${taskOf(member.id).plan.needs}`,
          "replay",
          `${member.id} has other needs`,
        );
      }
    },
    atRest({ state }) {
      for (const { plan, attempts } of state.index.active) {
        if (attempts.length > 1) continue;
        const others = (plan.after ?? []).flatMap((id) => membersOrSelf(state, state.tasks.get(id)));
        const isEarly =
          others.some((other) => !hasEnded(other)) &&
          !world.orders.some(({ request }) => /^(retry|budget)/.test(request.method));
        world.check(!isEarly, "never a false success", `${plan.id} runs beside a task that it comes after`);
      }
    },
    atEnd() {
      for (const task of world.state.tasks.values()) {
        const { id, group, after = [] } = task.plan;
        if (group) checkGroup(task);
        if (group || task.phase !== "succeeded" || task.stale) continue;
        const others = after.flatMap((other) => membersOrSelf(world.state, taskOf(other)));
        const later = others.find(({ plan }) => startedAt.get(plan.id) > startedAt.get(id));
        world.check(!later, "never a false success", `${id} has not seen how ${later?.plan.id} ended`);
        if (others.some(({ phase }) => phase === "failed")) world.note("cleaned up after a failure");
      }
    },
  };
}
