import { isBudgetStop } from "../../../src/core/budget.js";
import { landFaultOf } from "../../../src/core/checks.js";
import { liveChildren, membersOrSelf, needsOf } from "../../../src/core/select.js";

/** Checks: nothing succeeds unchecked, and an agent is sent back only for a fault, and only so often. */
export function checks(world) {
  const { random } = world;
  const share = random.pick([0, 0.6]);
  /** By attempt: how its check really ended. */
  const outcomes = new Map();
  /** By task: how often it has been sent back, since it last started afresh. */
  const rounds = new Map();
  const nameOf = ({ taskId, attempt }) => `${taskId}#${attempt}`;
  const isFaulty = (key) => ["failed", "timed_out"].includes(outcomes.get(nameOf(key)));
  const hasPassed = (key) => outcomes.get(nameOf(key)) === "succeeded";

  function checkSendingBack(event, { kind, check }) {
    const { taskId } = event;
    rounds.set(taskId, (rounds.get(taskId) ?? 0) + 1);
    world.check(
      kind === "agent" && (isFaulty(event) || event.data.cause === "land"),
      "never lost",
      `${taskId} is sent back for no fault`,
    );
    world.check(rounds.get(taskId) <= check.rounds, "bounded", `${taskId} is sent back too often`);
    world.note("sent back");
  }

  function checkFailure(event, { plan: { kind, check }, attempts }) {
    const isSpent = kind !== "agent" || (rounds.get(event.taskId) ?? 0) === check.rounds;
    world.check(
      (isFaulty(event) || landFaultOf(attempts.at(-1))) && isSpent,
      "never lost",
      `${event.taskId} is given up too early`,
    );
    world.note("check failed");
  }

  return {
    shapeTask(spec) {
      if (random.chance(share)) spec.check = { run: "true", rounds: random.int(0, 2), timeoutMs: null };
    },
    afterStepEnds(key, outcome) {
      if (key.step === "check") outcomes.set(nameOf(key), outcome);
      const tree = key.step === "sweep" && world.treeOf(key);
      if (tree) tree.straggler.alive = false;
    },
    beforeEffect({ type, step, stop, taskId }, { state }) {
      const task = state.tasks.get(taskId);
      if (type === "step" && step === "check" && !stop) {
        const isAlone = liveChildren(state, task).length === 0;
        world.check(isAlone, "never a false success", `${taskId} is checked while its children work`);
      }
    },
    beforeEvent(event, writer) {
      const { type, taskId, data } = event;
      const task = world.state.tasks.get(taskId);
      if (!task?.plan.check || writer === "duplicate") return;
      const startsOver = type === "task.retried" && (data.plan || !isBudgetStop(task));
      if (startsOver || data.cause === "retry") rounds.delete(taskId);
      if (task.phase !== "active" || task.attempts.length !== event.attempt) return;
      if (type === "task.succeeded")
        world.check(hasPassed(event), "never a false success", `${taskId} succeeds unchecked`);
      if (type === "step.started" && data.step === "check")
        world.check(
          !world.treeOf(event)?.alive,
          "never twice at once",
          `${taskId} is checked while it works`,
        );
      if (type === "task.requeued" && ["check", "land"].includes(data.cause))
        checkSendingBack(event, task.plan);
      if (type === "task.failed" && data.error.code === "check_failed") checkFailure(event, task);
      const isLeftRunning = isFaulty(event) && world.treeOf(event)?.straggler.alive;
      if (type === "task.requeued" || type === "task.failed")
        world.check(!isLeftRunning, "never twice at once", `a child of ${taskId} outlives its failed check`);
    },
    beforeSpawn({ taskId }) {
      const { state } = world;
      for (const need of needsOf(state, state.tasks.get(taskId)).flatMap((task) =>
        membersOrSelf(state, task),
      )) {
        const { plan, attempts } = need;
        const { id } = plan;
        const isMet = !plan.check || plan.group || attempts.some(hasPassed);
        world.check(isMet, "never a false success", `${taskId} starts before the check of ${id} has passed`);
      }
    },
  };
}
