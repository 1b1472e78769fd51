import { attemptAt } from "../../../src/core/select.js";

/** The steps beside the work: each one's process is gone before anything else of its task starts. */
export function steps(world) {
  const { random } = world;
  const share = random.pick([0, 0.5]);
  /** The processes that are alive. One outlives the keeper that started it. */
  const alive = new Set();
  const prepared = new Set();
  const requireNone = (taskId, when) =>
    world.check(
      ![...alive].some((step) => step.taskId === taskId),
      "never twice at once",
      `a step of ${taskId} is alive ${when}`,
    );

  function* anyStep(_, order) {
    yield { until: () => order.stopped, atMs: world.nowMs + random.int(0, 3000) };
    const outcome = order.stopped
      ? "cancelled"
      : random.pick(["succeeded", "succeeded", "succeeded", "failed", "timed_out"]);
    return { outcome };
  }

  function* step(key, isBegun, order, onEnded) {
    if (isBegun) {
      yield random.int(0, 2000);
      world.tell("afterStepEnds", key, "lost");
      for (const left of alive) if (JSON.stringify(left) === JSON.stringify(key)) alive.delete(left);
      return onEnded("lost");
    }
    requireNone(key.taskId, "as another starts");
    alive.add(key);
    const { outcome, ...more } = yield* (world.gather("steps")[key.step] ?? anyStep)(key, order);
    yield random.int(0, 300);
    alive.delete(key);
    world.tell("afterStepEnds", key, outcome);
    if (outcome === "succeeded" && key.step === "prepare") prepared.add(`${key.taskId}#${key.attempt}`);
    onEnded(outcome, more);
  }

  return {
    shapeTask(spec) {
      if (random.chance(share)) spec.worktree = { from: null };
    },
    endings: { step },
    effects: {
      *step({ effect: { type: _, stop, ...key }, attempt, runner, signal }) {
        const isBegun =
          key.step === "sweep" ||
          attempt.steps.some(({ step, start }) => step === key.step && start === key.start);
        if (!signal.aborted) yield* runner.callKeeper("step", { key, isBegun, stop });
      },
    },
    beforeSpawn(key) {
      requireNone(key.taskId, "as its worker starts");
      const isReady = !world.specs.get(key.taskId).worktree || prepared.has(`${key.taskId}#${key.attempt}`);
      world.check(isReady, "never a false success", `${key.taskId} starts with no worktree`);
    },
    afterEvent(event) {
      if (event.type === "step.started")
        world.check(
          attemptAt(world.state, event).steps.filter(({ step }) => step === event.data.step).length <=
            (["land", "mend"].includes(event.data.step) ? 12 : 4),
          "bounded",
          "a step starts too often",
        );
      if (event.type === "task.started" || event.type === "task.cancelled")
        requireNone(event.taskId, `at ${event.type}`);
    },
    atEnd: () => world.check(alive.size === 0, "never twice at once", "a step outlives the run"),
  };
}
