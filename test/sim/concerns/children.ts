import { isLooser, modeOf } from "../../../src/core/decide/approvals.js";
import { LIMITS } from "../../../src/core/limits.js";
import { childrenOf } from "../../../src/core/select.js";
import { randomTask } from "../teams.js";

const MOST_TASKS = 10;

/** Workers that add tasks, wait for them and cancel them. A deadlock shows as a run that never ends. */
export function children(world) {
  const { random } = world;
  return {
    acts: {
      *addChild(tree) {
        if (world.state.tasks.size >= MOST_TASKS) return;
        const id = `${tree.taskId}.${random.int(1, 2)}`;
        const task = {
          ...randomTask(world, id, []),
          approvalMode: random.pick([null, "manual"]),
          optional: random.chance(0.2),
          // Without it, an id that is added again would only find its child.
          run: "work",
        };
        if (!(yield* tree.ask("add-child", { id, task })).reply) return;
        if (random.chance(0.1)) yield* tree.ask("cancel", { task: id });
        if (random.chance(0.2)) yield* tree.ask("retry", { task: id, force: random.chance(0.3) });
        while (random.chance(0.7)) {
          const question = (yield* tree.ask("await-child", { id })).reply?.questions[0];
          if (!question) return;
          yield* tree.ask("answer", { id: question.id, text: `about ${question.id}, by its parent` });
        }
      },
    },
    atRest({ state }) {
      for (const parent of state.index.active) {
        if (parent.children.length === 0) continue;
        const family = childrenOf(state, parent);
        const { id } = parent.plan;
        world.check(new Set(family).size === family.length, "bounded", `${id} has a child twice`);
        const active = family.filter(({ phase }) => phase === "active");
        world.check(active.length <= LIMITS.childrenAtOnce, "bounded", `${id} has too many live children`);
        const loose = active.some((child) => isLooser(modeOf(state, child), modeOf(state, parent)));
        world.check(!loose, "fenced", `a child of ${id} has a looser mode`);
      }
    },
  };
}
