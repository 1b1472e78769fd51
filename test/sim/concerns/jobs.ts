import { faultOf } from "../../../src/core/checks.js";
import { attemptEvent } from "../../../src/core/events/draft.js";
import { isUnanswered } from "../../../src/core/fold/jobs.js";
import { attemptAt } from "../../../src/core/select.js";
import { verdictOf } from "../../../src/core/stage.js";
import { failJob, inDoubt } from "../../../src/core/steps/job.js";
import { OUTSIDE } from "../world.js";
import { wasOrdered } from "./control.js";

const problem = (code, needsPerson = false) => ({ code, message: "It went wrong.", remedy: "", needsPerson });

/** External jobs. The steps do what the core asks with no guard of their own, so the core alone is judged. */
export function jobs(world) {
  const { random } = world;
  const share = random.pick([0, 0, 0.3, 0.8]);
  const [hasFind, hasCancel] = [random.chance(0.6), random.chance(0.6)];
  /** What the provider really has, by request. */
  const real = new Map();
  /** The call for each attempt. Every runner has attempts of its own. */
  const calls = new Map();
  let phaseBefore = null;

  const idOf = ({ taskId, attempt }) => `${taskId}#${attempt}`;
  const stateOf = (job) => (job.stopped ? "stopped" : world.nowMs >= job.endsAtMs ? job.ending : "running");
  const started = (attempt) =>
    attemptEvent(attempt, "job.started", { jobId: idOf(attempt), state: "queued" });

  function create(attempt) {
    const { taskId } = attempt;
    world.check(!real.has(idOf(attempt)), "dispatched once", `${idOf(attempt)} is started twice`);
    const faulty = world.state.tasks.get(taskId).attempts.filter(faultOf).map(idOf);
    const done = [...real.values()].find(
      (job) => job.taskId === taskId && !job.isSpent() && !faulty.includes(job.id),
    );
    const isNewWork = ({ event }) =>
      event.type === "task.retried" && event.taskId === taskId && event.data.plan;
    const asked = wasOrdered(world, taskId, ["retry"]) || world.journal.some(isNewWork);
    world.check(!done || asked, "dispatched once", `${idOf(attempt)} is started beside ${done?.id}, unasked`);
    const job = {
      id: idOf(attempt),
      taskId,
      endsAtMs: world.nowMs + random.int(0, 9000),
      ending: random.pick(["completed", "completed", "completed", "failed", "blocked"]),
      isSpent: () => job.stopped || stateOf(job) === "failed",
    };
    real.set(job.id, job);
  }

  /** The request travels on, whatever becomes of the runner that sent it. */
  function* travel(attempt, call, fate) {
    if (fate === "slow") yield random.int(0, 12_000);
    if (fate !== "refused" && fate !== "dropped") create(attempt);
    call.landed = true;
  }

  function* dispatch({ attempt, runner, signal }) {
    if (signal.aborted || calls.has(attempt) || verdictOf(attempt)) return;
    const send = (attempt.job.request?.send ?? 0) + 1;
    const request = { provider: "svc", requestId: idOf(attempt), promptDigest: "", send };
    runner.record([attemptEvent(attempt, "job.dispatching", request)]);
    const call = { landed: false, answered: false };
    calls.set(attempt, call);
    yield;
    // A provider with `find` promises that a request it does not know will never land.
    const fate = random.pick(["ok", "ok", "ok", "slow", "refused", "dropped", "unanswered"]);
    world.spawn(hasFind ? runner.tasks : OUTSIDE, travel(attempt, call, fate));
    yield () => call.landed;
    yield random.int(0, 100);
    const refused = [attemptEvent(attempt, "job.ruled_out", {}), failJob(attempt, problem("refused"))];
    const doubted = [attemptEvent(attempt, "job.doubted", { reason: "It threw." })];
    runner.record({ refused, dropped: doubted, unanswered: doubted }[fate] ?? [started(attempt)]);
    call.answered = true;
  }

  const found = (attempt) =>
    real.has(idOf(attempt)) ? started(attempt) : attemptEvent(attempt, "job.ruled_out", {});

  function* find({ attempt, runner, signal }) {
    yield random.int(0, 300);
    if (!signal.aborted)
      runner.record([hasFind ? found(attempt) : failJob(attempt, inDoubt(attempt.job, ""))]);
  }

  function* follow({ effect, attempt, runner, signal }) {
    const job = real.get(attempt.job.jobId);
    yield effect.step === "follow" ? Math.max(0, job.endsAtMs - world.nowMs) : 0;
    if (signal.aborted) return;
    const state = stateOf(job);
    if (state === "running") return runner.record([attemptEvent(attempt, "worker.timed_out", {})]);
    const error = state === "completed" ? null : problem(`job_${state}`, state === "blocked");
    runner.record([
      attemptEvent(attempt, "job.updated", { state }),
      attemptEvent(attempt, "worker.completed", { exitCode: error ? null : 0, error }),
    ]);
  }

  function* stop({ attempt, runner, signal }) {
    const isOut = () => calls.get(attempt)?.answered === false;
    yield { until: () => !isOut(), atMs: world.nowMs + 5000 };
    if (signal.aborted) return;
    const mayAsk = hasFind && isUnanswered(attempt.job) && (!isOut() || real.has(idOf(attempt)));
    if (mayAsk) runner.record([found(attempt)]);
    const job = real.get(attempt.job.jobId);
    if (job && hasCancel) {
      job.stopped = true;
      yield;
      return runner.record([attemptEvent(attempt, "job.updated", { state: "stopped" })]);
    }
    const survived = Boolean(job) || isUnanswered(attempt.job);
    const warning = survived ? "It may still run." : null;
    runner.record([
      attemptEvent(attempt, "worker.ended", { exitCode: null, exited: false, survived, warning }),
    ]);
  }

  const steps = { dispatch, find, follow, "last-look": follow, stop };
  return {
    shapeTask(spec) {
      if (spec.work.kind !== "command" || !random.chance(share)) return;
      spec.work = { kind: "job", provider: "svc", options: {}, prompt: "Work.", run: null, agent: null };
    },
    effects: { job: (scope) => steps[scope.effect.step](scope) },
    beforeEvent({ taskId }) {
      phaseBefore = world.state.tasks.get(taskId)?.phase;
    },
    afterEvent(event) {
      const attempt = event.type.startsWith("task.") && attemptAt(world.state, event);
      const job = attempt?.job && real.get(idOf(event));
      const task = world.state.tasks.get(event.taskId);
      if (event.type === "task.succeeded" && attempt?.job) {
        world.check(
          job && stateOf(job) === "completed",
          "never a false success",
          `${idOf(event)} did not complete`,
        );
      }
      const wasLive = phaseBefore === "active" && ["failed", "cancelled"].includes(task?.phase);
      if (job && wasLive && stateOf(job) === "running") {
        world.check(
          task.error.message.includes("may"),
          "never lost",
          `${job.id} runs on, and nobody is told`,
        );
      }
    },
  };
}
