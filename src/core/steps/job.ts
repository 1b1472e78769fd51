import { combine, type Decision, nothing, perform, record, wakeAt } from "../decide/decision.js";
import { endTask } from "../decide/end-task.js";
import { brokenInvariant } from "../errors.js";
import { attemptEvent } from "../events/draft.js";
import type { Draft } from "../events/index.js";
import type { JobState } from "../events/jobs.js";
import type { Failure } from "../events/worker.js";
import { isUnanswered, type JobRun } from "../fold/jobs.js";
import { keyOf } from "../select.js";
import type { Verdict } from "../stage.js";
import type { Attempt } from "../state.js";
import { isToStop, type StepScope } from "./step.js";
import { workStep } from "./work.js";

/** `last-look` asks the provider once more when time is up, so that a finished job is not reported as timed out. */
export type JobStep = "dispatch" | "find" | "follow" | "last-look" | "stop";

/** The most times that one request is sent, if the runner dies each time before the provider has the request. */
const MAX_SENDS = 3;

export function isOver(state: JobState | null): boolean {
  return state === "completed" || state === "failed" || state === "stopped";
}

/** Names the job so that a person can look it up: its id, provider and URL. */
export function nameJob({ jobId, request, url }: JobRun): string {
  return `${jobId}${request ? ` at ${request.provider}` : ""}${url ? ` (${url})` : ""}`;
}

export function inDoubt({ request }: JobRun, why: string): Failure {
  const message = `Request ${request?.requestId} may have started a job at ${request?.provider}: ${why} Look there before you retry, which sends it again.`;
  return { code: "dispatch_in_doubt", message, remedy: "", needsPerson: true };
}

export function damagedRecord(job: JobRun, fault: string): Failure {
  const known = job.jobId === null ? "A job may exist" : `Its job is ${nameJob(job)}`;
  const message = `The job's record is damaged: ${fault}. ${known}; nothing is sent unless you retry.`;
  return { code: "job_record_damaged", message, remedy: "", needsPerson: true };
}

export function failJob(attempt: Attempt, error: Failure): Draft {
  return attemptEvent(attempt, "worker.completed", { exitCode: null, error });
}

/** A request is sent only once, unless the runner died and the provider then said that the request never arrived. */
export function maySend({ request, jobId, ruledOut, doubt }: JobRun): boolean {
  if (jobId !== null) return false;
  return request === null || (ruledOut && doubt?.reason === null && request.send < MAX_SENDS);
}

/** Null when nothing may be sent any more. */
function nextStep(job: JobRun, overdue: boolean): JobStep | null {
  if (job.jobId !== null) return overdue ? "last-look" : "follow";
  if (isUnanswered(job) && job.doubt) return "find";
  return !overdue && (maySend(job) || isUnanswered(job)) ? "dispatch" : null;
}

function jobOf({ attempt }: StepScope): JobRun {
  if (!attempt.job)
    throw brokenInvariant(`Attempt ${attempt.attempt} of the job ${attempt.taskId} has no job's record`);
  return attempt.job;
}

function pursue(scope: StepScope): Decision {
  const { state, task, attempt, context } = scope;
  const [job, key] = [jobOf(scope), keyOf(task)];
  if (isToStop(state, task)) return record(attemptEvent(key, "worker.cancelled", {}));
  if (context.windingDown) return nothing;
  const dueAtMs = attempt.startedAtMs + (task.plan.timeoutMs ?? Infinity);
  const overdue = context.nowMs >= dueAtMs;
  const step = nextStep(job, overdue);
  if (step) {
    const clock = overdue || dueAtMs === Infinity ? nothing : wakeAt(dueAtMs);
    return combine([perform({ type: "job", step, ...key }), clock]);
  }
  if (overdue) return record(attemptEvent(key, "worker.timed_out", {}));
  const message = `No job was started. ${job.doubt?.reason ?? "The request never reached its provider."}`;
  return record(failJob(attempt, { code: "job_not_started", message, remedy: "" }));
}

/** The endings that only a job can have. Null leaves the task to be settled in the same way as a worker's task. */
function endingOf(scope: StepScope, { failure, outcome }: Verdict): Draft | null {
  const { state, task, attempt } = scope;
  const job = jobOf(scope);
  if (task.stop === "cancel" || state.cancelling) {
    if (outcome !== "cancelled") return null;
    const stopped = job.jobId === null ? "Cancelled before a job started." : "Cancelled while it ran.";
    const message = attempt.warning ? `Cancelled. ${attempt.warning}` : stopped;
    return endTask(state, task, "cancelled", { code: "cancelled", message });
  }
  if (isUnanswered(job) && outcome !== "succeeded") {
    const doubt = failure?.needsPerson ? failure : inDoubt(job, "its provider did not answer in time.");
    return endTask(state, task, "needs_attention", doubt);
  }
  if (outcome === "timed_out" && job.state === "completed" && task.stop === null) {
    const message = `Job ${nameJob(job)} completed only after the task's timeout, and is not started again.`;
    return endTask(state, task, "needs_attention", { code: "timed_out", message });
  }
  // Whoever stopped the job did not mean `retries` to start another job.
  return failure?.code === "job_stopped" && task.stop === null
    ? endTask(state, task, "failed", failure)
    : null;
}

/** The step for work that is an external job. The keeper has no part in it. */
export const externalJob = workStep({
  isPartOf: ({ kind }) => kind === "job",
  pursue,
  giveUp: (scope) =>
    record(
      endTask(
        scope.state,
        scope.task,
        "needs_attention",
        damagedRecord(jobOf(scope), "its outcome is missing"),
      ),
    ),
  stop(scope, { outcome }) {
    const key = keyOf(scope.task);
    // Stop even if the journal has no request. The task's folder may record a request that the journal has lost.
    const cutShort = outcome === "cancelled" || outcome === "timed_out";
    if (cutShort && !isOver(jobOf(scope).state)) return perform({ type: "job", step: "stop", ...key });
    return record(attemptEvent(key, "worker.ended", { exitCode: null, exited: false }));
  },
  leavesRecords: () => false,
  close(scope, verdict) {
    const ending = endingOf(scope, verdict);
    return ending && record(ending);
  },
});
