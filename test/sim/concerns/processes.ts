import { attemptEvent } from "../../../src/core/events/draft.js";
import { attemptAt } from "../../../src/core/select.js";
import { verdictOf } from "../../../src/core/stage.js";
import { wasOrdered } from "./control.js";
import { place } from "./surface.js";

export const keyOf = ({ taskId, attempt }) => ({ taskId, attempt });

/** Starting and ending workers: never twice at once, recorded first, and none ended without a reason. */
export function processes(world) {
  const requireGone = (taskId, when) => {
    const tree = world.trees.find((other) => other.taskId === taskId && other.alive);
    world.check(!tree, "never twice at once", `${tree?.name} is still alive ${when}`);
  };
  return {
    effects: {
      *launch(scope) {
        const { attempt, runner, signal } = scope;
        const key = keyOf(attempt);
        const agent = attempt.agent?.name ?? null;
        if (agent && !(yield* world.endings.preflight(scope))) return;
        yield* place(world, scope, function* (pane) {
          return signal.aborted ? {} : yield* runner.callKeeper("start", { key, agent, pane });
        });
      },
      *"set-clock"({ effect, runner }) {
        yield* runner.callKeeper("setClock", { key: keyOf(effect), paused: effect.paused });
      },
      *"end-process-tree"({ effect, runner }) {
        yield* runner.callKeeper("stop", { key: keyOf(effect), keepChildren: effect.keepChildren });
      },
      *collect({ attempt, runner, signal }) {
        const undecided = attempt.agent && attempt.process && !verdictOf(attempt);
        const verdict = undecided ? [world.endings.verdict(world.treeOf(attempt))] : [];
        yield world.random.int(0, 50);
        if (!signal.aborted) runner.record([...verdict, attemptEvent(attempt, "worker.collected", {})]);
      },
    },

    beforeEffect(effect, runner) {
      if (effect.type !== "end-process-tree") return;
      world.check(
        attemptAt(runner.state, effect).stage.is === "stopping",
        "recorded first",
        `${effect.taskId} is ended before it is fenced`,
      );
    },
    beforeSpawn(key) {
      requireGone(key.taskId, `as attempt ${key.attempt} starts`);
      world.check(!world.treeOf(key), "never twice at once", `${key.taskId}#${key.attempt} starts again`);
      world.check(
        attemptAt(world.state, key)?.tokenHash,
        "recorded first",
        `${key.taskId} starts unrecorded`,
      );
    },
    beforeStop(tree) {
      const hasReason =
        tree.reported ||
        tree.failed ||
        tree.wasOverBudget ||
        wasOrdered(world, tree.taskId, ["cancel", "retry"]);
      world.check(
        hasReason,
        "a good guest",
        `${tree.name} is ended while it works, and nobody asked for that`,
      );
    },
    beforeEvent({ type, taskId, attempt }) {
      if (type !== "task.started" || attempt !== world.state.tasks.get(taskId).attempts.length + 1) return;
      requireGone(taskId, `as attempt ${attempt} is opened`);
    },
    afterEvent({ type }) {
      if (type !== "task.started") return;
      const { state } = world;
      // A parent that stops waiting takes its slot back without asking, so parents are not counted.
      const working = [...state.index.active].filter(
        (task) => task.children.length === 0 && !task.plan.service,
      );
      world.check(
        working.length <= state.policy.concurrency,
        "bounded",
        `${working.length} tasks run at once`,
      );
    },
    atEnd() {
      const orphan = world.trees.find((tree) => tree.alive);
      world.check(!orphan, "never twice at once", `${orphan?.name} outlives the run`);
      const kept = world.trees.find((tree) => tree.straggler.alive && !tree.spec.keepChildren);
      world.check(!kept, "never twice at once", `a descendant of ${kept?.name} outlives the run`);
    },
  };
}
