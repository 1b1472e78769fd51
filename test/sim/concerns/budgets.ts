import { isBudgetStop } from "../../../src/core/budget.js";
import { attemptAt } from "../../../src/core/select.js";
import { isHeard } from "../../../src/core/stage.js";
import { ask } from "../model/requests.js";
import { OUTSIDE } from "../world.js";

/** What a model call uses. Sums of this cost are exact. */
const [TOKENS, COST] = [100, 0.25];

/** Budgets, held against books of its own: the calls of each attempt that are on record, and the limits. */
export function budgets(world) {
  const { random } = world;
  const share = random.pick([0, 0, 0.3, 0.8]);
  const [counted, changedLimits] = [new Map(), new Map()];
  const randomLimit = (most) =>
    random.chance(0.5) ? { tokens: TOKENS * random.int(1, most) } : { cost: COST * random.int(1, most) };
  const usageOf = (calls) => ({
    inputTokens: TOKENS * calls,
    outputTokens: 0,
    cachedTokens: 0,
    costUsd: COST * calls,
  });

  /** The task, its ancestors, and null for the run. */
  const payersOf = (id) => (id === null ? [null] : [id, ...payersOf(world.state.tasks.get(id).parent)]);
  const callsOf = (payer) =>
    [...counted].reduce(
      (sum, [{ taskId }, calls]) => sum + (payersOf(taskId).includes(payer) ? calls : 0),
      0,
    );

  function isSpent(payer) {
    const first = payer === null ? world.setup.team.budget : world.state.tasks.get(payer).plan.budget;
    const { cost = Infinity, tokens = Infinity } = changedLimits.get(payer) ?? first ?? {};
    return COST * callsOf(payer) >= cost || TOKENS * callsOf(payer) >= tokens;
  }

  /** By task: when a budget of its was last spent, and since when one has been so without a break. */
  const [lastSpent, spentSince] = [new Map(), new Map()];

  function noteSpent() {
    for (const id of world.state.tasks.keys()) {
      const spent = payersOf(id).some(isSpent);
      if (spent) lastSpent.set(id, world.journal.length);
      for (const tree of spent ? world.trees : [])
        tree.wasOverBudget ||= tree.taskId === id && Boolean(tree.agent);
      if (!spent) spentSince.delete(id);
      else if (!spentSince.has(id)) spentSince.set(id, world.journal.length);
    }
  }

  /** As its hooks do: it asks before each call, and one that may not go on waits to be ended. */
  function* callModel(tree) {
    for (let left = tree.agent && share > 0 ? random.int(1, 3) : 0; left > 0; left--) {
      const askedAt = world.journal.length;
      const { reply, refusal } = yield* tree.ask("spend", { next: "call" });
      if (refusal === "disk_full") return;
      if (!reply?.allowed) yield () => false;
      const wasSpent = (spentSince.get(tree.taskId) ?? Infinity) <= askedAt;
      world.check(!wasSpent, "bounded", `${tree.name} may call its model, and its budget is spent`);
      yield random.int(0, 800);
      tree.calls = (tree.calls ?? 0) + 1;
      const signal = { kind: "usage", usage: usageOf(tree.calls), calls: tree.calls };
      yield* tree.ask("signal", { sessionId: null, signal });
    }
  }

  function* giveMore(task) {
    yield random.pick([0, 100, 20_000]);
    const calls = callsOf(task) + random.int(1, 4);
    yield* ask(world, { method: "budget", params: { task, cost: COST * calls, tokens: TOKENS * calls } });
  }

  let tierBefore = null;
  return {
    shapeTeam(team) {
      if (random.chance(share)) team.budget = randomLimit(6);
    },
    shapeTask(spec) {
      if (random.chance(share)) spec.budget = randomLimit(3);
    },
    acts: { callModel, callModelAgain: callModel },
    faults: {
      "change a budget"() {
        if (share > 0) world.spawn(OUTSIDE, giveMore(random.pick([null, null, ...world.state.tasks.keys()])));
        return share > 0;
      },
    },
    beforeEvent(event) {
      const task = world.state.tasks.get(event.taskId);
      tierBefore = isBudgetStop(task) ? task.tier : null;
      const attempt = event.type === "agent.usage" && attemptAt(world.state, event);
      if (attempt && isHeard(attempt) && attempt === task.attempts.at(-1))
        counted.set(attempt, Math.max(counted.get(attempt) ?? 0, event.data.calls));
    },
    afterEvent({ type, taskId, data }, writer) {
      if (share === 0) return;
      if (type === "budget.changed") changedLimits.set(data.task, data.budget);
      if (
        type === "task.retried" &&
        data.plan?.budget &&
        world.state.tasks.get(taskId).plan.budget === data.plan.budget
      )
        changedLimits.set(taskId, data.plan.budget);
      if (
        [
          "agent.usage",
          "budget.changed",
          "task.added",
          "group.expanded",
          "task.retried",
          "worker.started",
        ].includes(type)
      )
        noteSpent();
      if (writer === "duplicate") return;
      if (type === "task.retried" && !data.plan && tierBefore !== null) {
        world.note("given more");
        world.check(
          world.state.tasks.get(taskId).tier === tierBefore,
          "never lost",
          `${taskId} leaves its conversation`,
        );
      }
      if (type === "task.needs_attention" && data.error.code === "over_budget") {
        world.note("over budget");
        if (random.chance(0.4)) world.spawn(OUTSIDE, giveMore(random.pick(payersOf(taskId))));
        world.check(lastSpent.has(taskId), "never lost", `${taskId} is over a budget that was never spent`);
      }
    },
    beforeEffect({ type, taskId }, { state }) {
      // Usage that another process has appended a moment ago may not have reached the runner.
      if (type !== "launch" || state.purse.used.tokens !== world.state.purse.used.tokens) return;
      const isLate =
        state.tasks.get(taskId).plan.kind === "agent" && spentSince.has(taskId) && changedLimits.size === 0;
      world.check(!isLate, "bounded", `${taskId} starts on a budget that is spent`);
    },
    atEnd() {
      for (const payer of [null, ...world.state.tasks.keys()]) {
        const { used } = (world.state.tasks.get(payer) ?? world.state).purse;
        const isRight = used.tokens === TOKENS * callsOf(payer) && used.cost === COST * callsOf(payer);
        world.check(isRight, "bounded", `${payer ?? "the run"} is charged for other calls than it made`);
      }
    },
  };
}
