import { hasEnded } from "../../../src/core/select.js";
import { APPROVAL_MODES } from "../../../src/core/team.js";
import { ask } from "../model/requests.js";
import { OUTSIDE } from "../world.js";

/** Held calls: decided once, run only if approved, and then at most once. */
export function approvals(world) {
  const { random } = world;
  /** By call: the first decision on record, and how often its command really ran. */
  const [decisions, runs] = [new Map(), new Map()];
  /** Whether any mode but `manual` may ever have held. */
  let loosened = false;

  function* decideLater(id) {
    yield random.pick([0, 0, 200, 3000, 70_000]);
    const params = { id, approve: random.chance(0.7), always: random.chance(0.1) };
    loosened ||= params.always;
    const { reply } = yield* ask(world, { method: "decide", params });
    if (reply?.status === "approved") world.check(params.approve, "decided once", `a denial approved ${id}`);
  }

  function* runOnce(tree, id) {
    // Left to chance, a loss would hardly ever fall inside the claim.
    const pane = random.chance(0.3) && world.multiplexer.panes.find(({ shows }) => shows === tree);
    if (pane) world.multiplexer.close(pane);
    if (pane) yield random.int(0, 2500);
    const { reply } = yield* tree.ask("claim", { id, claimer: tree.identity });
    if (reply?.state !== "yours") return;
    world.check(decisions.get(id) === "approved", "decided once", `${id} runs, and is ${decisions.get(id)}`);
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
      if (type === "approval.requested" && writer !== "duplicate") {
        for (let people = random.int(1, 2); people > 0; people--) world.spawn(OUTSIDE, decideLater(data.id));
      }
      const call =
        type === "approval.decided" && world.state.tasks.get(taskId).calls.find(({ id }) => id === data.id);
      if (!call) return;
      if (!decisions.has(data.id)) decisions.set(data.id, data.status);
      world.check(call.status === decisions.get(data.id), "decided once", `${data.id} is decided again`);
      world.check(
        loosened || !data.by.startsWith("mode"),
        "decided once",
        `${data.id} passes in manual mode`,
      );
    },
    atRest({ state }) {
      for (const task of state.index.asking) {
        world.check(!hasEnded(task), "never lost", `${task.plan.id} has ended and still waits for a person`);
      }
    },
  };
}
