import { attemptAt } from "../../../src/core/select.js";
import { remainsOf, verdictOf } from "../../../src/core/stage.js";
import { NEVER_RETRIED } from "./agents.js";

/** The recovery policy, held against books of its own, which no restart of a runner touches. */
export function recovery(world) {
  /** By task: when its scheduled recovery is due, and how many it has had. */
  const [dueAtMs, recoveries] = [new Map(), new Map()];
  /** By account: when its cool-down began, when it ends, and the canaries sent since. */
  const cooldowns = new Map();
  const failedCanaries = new Set();
  const check = (holds, message) => world.check(holds, "bounded", message);
  let wasFinished = false;

  function checkStart({ taskId, attempt, data }) {
    const { state, nowMs } = world;
    check(nowMs >= (dueAtMs.get(taskId) ?? 0), `${taskId} does not wait out its back-off`);
    const last = attemptAt(state, { taskId, attempt: attempt - 1 });
    const started = attemptAt(state, { taskId, attempt });
    const repeats =
      last?.agent?.name === data.agent && NEVER_RETRIED.includes(verdictOf(last).failure?.errorClass);
    check(!repeats || ["asked", "recovery"].includes(started.cause), `${taskId} repeats a lost cause`);
    const cooldown = cooldowns.get(data.agent);
    if (!cooldown) return;
    check(nowMs >= cooldown.untilMs && data.canary, `${taskId} starts during a cool-down`);
    const other = cooldown.canaries.find((canary) => !verdictOf(canary));
    check(!other, `${data.agent} has two canaries, ${other?.taskId} and ${taskId}`);
    cooldown.canaries.push(started);
  }

  function checkRecovery(event) {
    const { taskId, data } = event;
    const { maxAttempts, backoffMs } = world.setup.team.recovery;
    dueAtMs.set(taskId, data.dueAtMs);
    if (data.errorClass === "usage_limit") return;
    const count = (recoveries.get(taskId) ?? 0) + 1;
    recoveries.set(taskId, count);
    check(count <= maxAttempts, `${taskId} has too many recoveries`);
    const attempt = attemptAt(world.state, event);
    check(data.dueAtMs >= remainsOf(attempt).atMs + backoffMs[count - 1], `${taskId} backs off too briefly`);
    check(data.dueAtMs >= (world.treeOf(event).error.retryAtMs ?? 0), `${taskId} ignores its retry-after`);
    check(!failedCanaries.has(attempt), `the canary ${taskId} spends its own budget`);
  }

  function checkCooldown({ account, untilMs }) {
    const { sinceMs = world.nowMs, canaries = [] } = cooldowns.get(account) ?? {};
    const inTime = !cooldowns.has(account) || untilMs - sinceMs <= world.setup.team.recovery.maxWaitMs;
    check(inTime, `${account} cools down beyond maxWait`);
    for (const canary of canaries) failedCanaries.add(canary);
    cooldowns.set(account, { sinceMs, untilMs, canaries: [] });
  }

  function checkRelease({ account }) {
    const through = cooldowns.get(account)?.canaries.some((canary) => {
      const tree = world.treeOf(canary);
      return tree && (!tree.error || tree.saidDone || canary.awaiting.length > 0);
    });
    check(through, `${account} is released, and no canary got through`);
  }

  return {
    beforeEvent() {
      wasFinished = world.state.finished !== null;
    },
    afterEvent(event, writer) {
      const { type, taskId, data } = event;
      if (writer === "duplicate") return;
      if (type === "task.started" && data.agent) checkStart(event);
      if (type === "recovery.scheduled") checkRecovery(event);
      if (type === "backpressure.started") checkCooldown(data);
      if (type === "backpressure.released") checkRelease(data);
      if (type === "backpressure.released" || type === "backpressure.exhausted")
        cooldowns.delete(data.account);
      if (type === "task.retried" && wasFinished) cooldowns.clear();
      if (type === "task.fell_over") dueAtMs.delete(taskId);
      if (["task.retried", "task.skipped", "task.cancelled"].includes(type))
        for (const book of [dueAtMs, recoveries]) book.delete(taskId);
    },
  };
}
