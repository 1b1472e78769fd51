import { hasEnded } from "../../../src/core/select.js";
import { APPROVAL_MODES } from "../../../src/core/team.js";
import { ask } from "../model/requests.js";
import { OUTSIDE } from "../world.js";

const STANDING = ["pending", "approved", "denied"];

/** Held calls: decided once, run only if approved, and then at most once. */
export function approvals(world) {
  const { random } = world;
  /** By call: the first decision on record, and how often its command really ran. */
  const [decisions, runs] = [new Map(), new Map()];
  /** Whether the team or a `mode` command may have chosen any mode but `manual`. */
  let loosened = false;
  /** The calls that somebody has tried to approve with `--always`. */
  const always = new Set();

  function* decideLater(task, { id, expiresAtMs }, delayMs) {
    yield delayMs;
    const params = { id, approve: random.chance(0.6), always: random.chance(0.4) };
    if (params.approve && params.always) always.add(id);
    const late = world.nowMs >= expiresAtMs;
    const { reply } = yield* ask(world, { method: "decide", params });
    const mayBeRaised = loosened || wasRaised(task);
    world.check(
      mayBeRaised || task.mode === null,
      "decided once",
      `${id} is not approved, and raises a mode`,
    );
    if (!reply) return;
    const { status } = reply;
    world.check(status === decisions.get(id), "decided once", `the operator is told that ${id} is ${status}`);
    if (status !== "approved" && status !== "denied") return;
    world.check(params.approve === (status === "approved"), "decided once", `${id} gets the other decision`);
    world.check(!late, "decided once", `${id} is ${status} after its expiry`);
  }

  /** A child takes its parent's mode. */
  function wasRaised(task) {
    if (!task) return false;
    const won = task.calls.some(({ id }) => always.has(id) && decisions.get(id) === "approved");
    return won || wasRaised(world.state.tasks.get(task.parent));
  }

  function* killRunner() {
    yield;
    world.runner.die();
  }

  function onRequested(task, request) {
    const twin = task.calls.find(
      ({ id, key, status, claim }) =>
        id !== request.id && key === request.key && STANDING.includes(status) && !claim,
    );
    world.check(!twin, "held once", `${request.id} has the key of ${twin?.id}`);
    // Left to chance, two decisions would hardly ever meet, least of all while the runner changes.
    if (random.chance(0.3)) world.spawn(OUTSIDE, killRunner());
    const delayMs = random.pick([0, 0, 200, request.expiresAtMs - world.nowMs - 1, 3000, 70_000]);
    for (let people = random.int(1, 3); people > 0; people--)
      world.spawn(OUTSIDE, decideLater(task, request, delayMs + random.pick([0, 0, 100])));
  }

  function* runOnce(tree, id) {
    // Left to chance, a loss would hardly ever fall inside the claim.
    const pane = random.chance(0.3) && world.multiplexer.panes.find(({ shows }) => shows === tree);
    if (pane) world.multiplexer.close(pane);
    if (pane) yield random.int(0, 2500);
    const { reply } = yield* tree.ask("claim", { id, claimer: world.newProcess() });
    if (reply?.state !== "yours") return;
    world.check(decisions.get(id) === "approved", "decided once", `${id} runs, and is ${decisions.get(id)}`);
    const { claim } = world.state.tasks.get(tree.taskId).calls.find((call) => call.id === id);
    world.check(claim, "recorded first", `${id} runs, and its claim does not count`);
    world.check(!runs.has(id), "run at most once", `${id} is run by ${runs.get(id)} and by ${tree.name}`);
    runs.set(id, tree.name);
    world.note("held command", id);
    yield random.int(0, 2000);
    yield* tree.ask("executed", { id, exitCode: 0 });
  }

  return {
    shapeTeam(team) {
      const mode = random.pick([null, null, ...APPROVAL_MODES]);
      loosened = mode !== null && mode !== "manual";
      team.approvals = { mode, expireAfterMs: random.pick([2000, 60_000, team.approvals.expireAfterMs]) };
    },
    acts: {
      *hold(tree) {
        const key = random.pick(["deploy", "deploy", null]);
        const call = { key, effect: key ? "external" : "edit", summary: "A call", input: `${key}` };
        const { reply: held } = yield* tree.ask("hold", call);
        const { reply } = held ? yield* tree.ask("await-call", { id: held.id }) : {};
        if (!reply) return;
        world.check(reply.status === decisions.get(held.id), "decided once", `${tree.name} is misinformed`);
        if (reply.status === "approved" && key) yield* runOnce(tree, held.id);
      },
      *approveItself(tree) {
        const id = world.state.tasks.get(tree.taskId).calls.at(-1)?.id;
        const { reply } = id ? yield* tree.ask("decide", { id, approve: true }) : {};
        world.check(!reply, "fenced", `${tree.name} decided a call`);
      },
    },
    faults: {
      "the mode changes"() {
        const task = random.pick([null, ...world.state.tasks.keys()]);
        loosened = true;
        world.spawn(
          OUTSIDE,
          ask(world, { method: "mode", params: { mode: random.pick(APPROVAL_MODES), task } }),
        );
        return true;
      },
    },

    afterEvent({ type, taskId, data }, writer) {
      const task = world.state.tasks.get(taskId);
      if (type === "approval.requested" && writer !== "duplicate") onRequested(task, data);
      const call = type === "approval.decided" && task.calls.find(({ id }) => id === data.id);
      if (!call) return;
      const mayPass = loosened || wasRaised(task);
      if (!decisions.has(data.id)) decisions.set(data.id, data.status);
      world.check(call.status === decisions.get(data.id), "decided once", `${data.id} is decided again`);
      world.check(mayPass || !data.by.startsWith("mode"), "decided once", `${data.id} passes in manual mode`);
    },
    atRest({ state }) {
      for (const task of state.index.asking) {
        world.check(!hasEnded(task), "never lost", `${task.plan.id} has ended and still waits for a person`);
      }
    },
  };
}
