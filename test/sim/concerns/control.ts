import { landOf } from "../../../src/core/checks.js";
import { withDependants } from "../../../src/core/requests/redo.js";
import { hasEnded } from "../../../src/core/select.js";
import { ask } from "../model/requests.js";
import { Runner } from "../model/runner.js";
import { OUTSIDE } from "../world.js";

/** Why a task may need attention in place of the retry that was asked for. */
const BARS_A_RETRY = ["cooldown_exhausted", "still_running", "dispatch_in_doubt", "over_budget"];

/** Whether anybody has asked one of these of the task, of an ancestor, or of the whole run. */
export function wasOrdered(world, taskId, methods) {
  const line = [null];
  for (let id = taskId; id !== null; id = world.state.tasks.get(id).parent) line.push(id);
  if (methods.includes("cancel") && line.some((id) => world.lostService.has(id))) return true;
  const { plan: own } = world.state.tasks.get(line.at(-1));
  if (own.member) line.push(own.member.group);
  // These come back when a task that they are tied to is retried.
  const comesBack = own.service || own.after || world.lostService.has(own.id);
  const isRetry = ({ request }) => request.method.startsWith("retry");
  if (comesBack && methods.includes("retry") && world.orders.some(isRetry)) return true;
  return world.orders.some(({ request: { method, params } }) => {
    if (method !== "retry-tasks") return methods.includes(method) && line.includes(params.task);
    const named = params.tasks.map((id) => world.state.tasks.get(id));
    const meant = params.dependants ? withDependants(world.state, named) : named;
    return methods.includes("retry") && meant.some(({ plan }) => line.includes(plan.id));
  });
}

/** `cancel` and `retry`, with and without a runner: what the operator was told has to come true. */
export function control(world) {
  const { random } = world;
  const anyTask = () => random.pick([...world.state.tasks.keys()]);
  /** What is still owed: the most attempts that a cancelled task may have, and the least for a retried one. */
  const [mostAttempts, leastAttempts] = [new Map(), new Map()];
  const attemptsOf = (id) => world.state.tasks.get(id).attempts.length;

  function* cancel(task) {
    const { reply } = yield* ask(world, { method: "cancel", params: { task } });
    if (!reply) return;
    for (const id of task === null ? world.state.tasks.keys() : [task]) {
      // One more may have been decided on just before.
      if (!hasEnded(world.state.tasks.get(id))) mostAttempts.set(id, attemptsOf(id) + 1);
    }
    if (!world.runner.alive && !world.diskFull) world.runner = new Runner(world, { windingDown: true });
  }

  function* retry(task, force) {
    const before = attemptsOf(task);
    const { reply } = yield* ask(world, { method: "retry", params: { task, force } });
    if (reply) leastAttempts.set(task, before + 1);
  }

  function* retrySeveral(params) {
    const before = new Map([...world.state.tasks.keys()].map((id) => [id, attemptsOf(id)]));
    const { reply } = yield* ask(world, { method: "retry-tasks", params });
    for (const id of reply?.tasks ?? []) leastAttempts.set(id, (before.get(id) ?? 0) + 1);
  }

  const order = (generator) => {
    world.spawn(OUTSIDE, generator);
    return true;
  };
  return {
    faults: {
      "cancel a task": () => order(cancel(anyTask())),
      "cancel a landing": () => {
        const landing = [...world.state.index.active].find(({ attempts }) => landOf(attempts.at(-1)));
        return landing && order(cancel(landing.plan.id));
      },
      "cancel the run": () => random.chance(0.2) && order(cancel(null)),
      retry: () => order(retry(anyTask(), false)),
      "retry --force": () => order(retry(anyTask(), true)),
      "retry --dependants": () =>
        order(retrySeveral({ tasks: [anyTask(), anyTask()], force: random.chance(0.7), dependants: true })),
    },
    atEnd() {
      const retried = world.orders.some(({ request }) => request.method.startsWith("retry"));
      for (const [id, most] of retried ? [] : mostAttempts) {
        world.check(attemptsOf(id) <= most, "bounded", `${id} went on after it was cancelled`);
      }
      for (const [id, least] of leastAttempts) {
        const { phase, error, plan } = world.state.tasks.get(id);
        const excused =
          plan.group ||
          wasOrdered(world, id, ["cancel"]) ||
          phase === "skipped" ||
          BARS_A_RETRY.includes(error?.code);
        world.check(attemptsOf(id) >= least || excused, "never lost", `${id} was to be retried, and was not`);
      }
    },
  };
}
