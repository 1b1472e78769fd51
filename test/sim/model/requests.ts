import { tendWithoutRunner } from "../../../src/core/decide/attempts.js";
import { PanewardError } from "../../../src/core/errors.js";
import { planOf } from "../../../src/core/initial-state.js";
import {
  answerRequest,
  isWorkerMethod,
  mustAskAgain,
  refusalIfOvertaken,
} from "../../../src/core/requests/index.js";

const NEED_A_RUNNER = ["hold", "ask", "add-child", "add-task"];

/** Puts a call to the real core. The task that is to be added comes ready-made, as the request's `task`. */
export function decide(world, state, { request }) {
  const planTask = (id, spec) => {
    world.specs.set(id, spec);
    return planOf(spec);
  };
  const providerFor = () => (world.setup.team.surface === "headless" ? null : "tmux");
  try {
    return answerRequest(state, request, { nowMs: world.nowMs, planTask, providerFor });
  } catch (error) {
    if (error instanceof PanewardError) return { events: [], refusal: error.code };
    throw error;
  }
}

/** The code of the refusal, if the call's events were appended and did not count. */
export function lostRace(state, { request }, reply) {
  return refusalIfOvertaken(state, request, reply)?.code;
}

function* askRunner(runner, call) {
  runner.pending.add(call);
  runner.woken = true;
  yield () => call.outcome || !runner.alive;
}

/** Others may append between its reading and its writing. */
function* decideOffline(world, call) {
  const { events, ...outcome } = decide(world, world.state, call);
  if (events.length > 0) {
    // Long enough, now and then, for a runner to come back.
    yield world.random.pick([undefined, undefined, 6000]);
    if (world.diskFull) return { refusal: "disk_full" };
    world.append(events, call.tree ?? "operator");
    if (mustAskAgain(call.request, events)) return yield* decideOffline(world, call);
    const refusal = lostRace(world.state, call, outcome.reply);
    if (refusal) return { refusal };
  }
  return outcome.reply === undefined && !outcome.refusal ? null : outcome;
}

function finishWorker(world, tree) {
  const task = world.state.tasks.get(tree.taskId);
  if (task.phase !== "active" || task.attempts.length !== tree.attempt) return;
  const decide = () => tendWithoutRunner(world.state, task, world.nowMs);
  while (!world.diskFull && decide().events.length > 0) world.append(decide().events, "operator");
  const stop = decide().effects.find(({ type }) => type === "end-process-tree");
  if (stop && world.keeper.alive)
    world.keeper.send("stop", {
      key: { taskId: tree.taskId, attempt: tree.attempt },
      keepChildren: stop.keepChildren,
    });
}

function* asWorker(world, call) {
  const length = world.journal.length;
  if (!NEED_A_RUNNER.includes(call.request.method)) call.outcome = yield* decideOffline(world, call);
  else if (call.tree.fenced) call.outcome = { refusal: "token_refused" };
  if (call.outcome?.reply) finishWorker(world, call.tree);
  if (!call.outcome) yield () => world.journal.length > length;
}

function* asOperator(world, call) {
  if (world.runner.alive) return yield () => !world.runner.alive || world.runner.listening;
  if (world.operatorLock?.alive) return yield () => !world.operatorLock?.alive || world.runner.alive;
  world.operatorLock = call.process;
  call.outcome = yield* decideOffline(world, call);
  world.operatorLock = null;
}

/** Follows src/broker/{client,offline}.ts. Without a `tree` the caller is the operator. */
export function* ask(world, { method, params, tree = null, process = { alive: true } }) {
  const request = { method, params, requestId: `r${world.serial()}`, token: tree?.token ?? null, user: "op" };
  const call = { request, tree, process, outcome: null, wasFenced: tree?.fenced ?? false };
  if (!isWorkerMethod(method)) world.orders.push(call);
  while (!call.outcome) {
    if (world.runner.listening) yield* askRunner(world.runner, call);
    else yield* isWorkerMethod(method) ? asWorker(world, call) : asOperator(world, call);
  }
  world.note("answer", `${tree?.name ?? "operator"} ${method} ${call.outcome.refusal ?? "ok"}`);
  world.tell("afterAnswer", call);
  return call.outcome;
}
