import { attemptEvent } from "../../../src/core/events/draft.js";
import { hasEnded, membersOrSelf, needsOf } from "../../../src/core/select.js";

const FAULTS_OF_WORK = ["merge_conflict", "check_failed", "commit_refused"];

/** Landing: the branch has an attempt's work if and only if its task says so, and only work that was checked. */
export function landing(world) {
  const { random } = world;
  const share = random.pick([0, 0.8]);
  /** The attempts whose work the branch really has. */
  const branch = new Set();
  /** By target: the landing that has moved it, and has not recorded that. */
  const trails = new Map();
  const [passed, recorded, faulty] = [new Set(), new Set(), new Set()];
  const nameOf = ({ taskId, attempt }) => `${taskId}#${attempt}`;
  const failure = (code) => ({
    outcome: "failed",
    exitCode: 1,
    error: { code, message: "No.", remedy: "Mend it." },
  });

  function* finishMove(into) {
    yield () => !world.diskFull;
    const key = trails.get(into);
    if (!key) return;
    const data = {
      into: into ?? "main",
      work: "w",
      tree: "t",
      commit: nameOf(key),
      previous: "p",
      squashed: false,
    };
    world.append([attemptEvent(key, "task.landed", data)], "landing");
    trails.delete(into);
  }

  /** Follows src/workspace/landing/land.ts. Wherever it waits, it may be stopped or killed, or die with its keeper. */
  function* land(key, order) {
    const task = world.state.tasks.get(key.taskId);
    const { into } = task.plan.merge;
    function* isCutShort(mostMs) {
      yield { until: () => order.stopped, atMs: world.nowMs + random.int(0, mostMs) };
      if (order.stopped) return { outcome: "cancelled" };
      return random.chance(0.08) && { ...failure("step_failed"), exitCode: null, signal: "SIGKILL" };
    }
    yield* finishMove(into);
    if (branch.has(nameOf(key))) return { outcome: "succeeded" };
    const early = yield* isCutShort(3000);
    if (early) return early;
    if (task.stale) return failure("task_stale");
    if (random.chance(0.3)) {
      const code = random.pick([...FAULTS_OF_WORK, "changes_in_the_way"]);
      if (FAULTS_OF_WORK.includes(code)) faulty.add(nameOf(key));
      return failure(code);
    }
    while (trails.has(into)) yield* finishMove(into);
    const isChecked = !task.plan.check || passed.has(nameOf(key));
    const isFinished = world.treeOf(key)?.succeeded && !world.treeOf(key).alive;
    world.check(
      isChecked && isFinished,
      "never a false success",
      `${key.taskId} lands unchecked or unfinished work`,
    );
    branch.add(nameOf(key));
    trails.set(into, key);
    const late = yield* isCutShort(15_000);
    if (late) return late;
    yield* finishMove(into);
    return (yield* isCutShort(300)) || { outcome: "succeeded" };
  }

  function* mend(key) {
    const { into } = world.state.tasks.get(key.taskId).plan.merge;
    yield random.int(0, 500);
    if (trails.get(into)?.taskId !== key.taskId) return { outcome: "succeeded" };
    world.note("landing mended");
    yield* finishMove(into);
    return { outcome: "succeeded" };
  }

  function checkMovingOn(task, event) {
    const [name, { type, taskId, data }] = [nameOf(event), event];
    const isOn = branch.has(name);
    world.check(
      isOn === recorded.has(name),
      "never lost",
      `${taskId} moves on, with its landing not on record`,
    );
    if (type === "task.succeeded")
      world.check(isOn, "never a false success", `${taskId} succeeds, and has not landed`);
    else if (hasEnded(task)) world.check(!isOn, "never lost", `${taskId} has landed, and is ${task.phase}`);
    if (data.cause === "land") {
      world.check(
        faulty.has(name) && task.plan.kind === "agent",
        "never lost",
        `${taskId} is sent back for no fault`,
      );
      world.note("sent back from landing");
    }
  }

  let wasActive = false;
  return {
    shapeTask(spec) {
      if (spec.worktree && spec.work.kind !== "job" && random.chance(share))
        spec.merge = { into: random.pick([null, null, "release"]), squash: false };
    },
    steps: { land, mend },
    afterStepEnds(key, outcome) {
      if (key.step === "check" && outcome === "succeeded") passed.add(nameOf(key));
    },
    beforeEvent({ taskId }) {
      wasActive = world.state.tasks.get(taskId)?.phase === "active";
    },
    afterEvent(event) {
      const task = world.state.tasks.get(event.taskId);
      if (!task?.plan.merge) return;
      if (event.type === "task.landed") recorded.add(nameOf(event));
      if (wasActive && task.phase !== "active") checkMovingOn(task, event);
    },
    beforeEffect({ type, step, start, ...key }, { state }) {
      if (type !== "step" || step !== "land") return;
      const { landings, attempts } = state.tasks.get(key.taskId);
      const isNew = !attempts.at(-1).steps.some((run) => run.step === step && run.start === start);
      const isAgain = isNew && landings.some(({ attempt }) => attempt === key.attempt);
      world.check(!isAgain, "never twice at once", `${key.taskId} has landed, and is to land again`);
    },
    beforeSpawn({ taskId }) {
      const { state } = world;
      const needs = needsOf(state, state.tasks.get(taskId)).flatMap((task) => membersOrSelf(state, task));
      for (const { plan, attempts } of needs) {
        const isMet = !plan.merge || plan.group || attempts.some((attempt) => branch.has(nameOf(attempt)));
        world.check(isMet, "never a false success", `${taskId} starts before ${plan.id} has landed`);
      }
    },
  };
}
