import { codeOf } from "../../core/errors.js";
import { attemptEvent } from "../../core/events/draft.js";
import type { Draft } from "../../core/events/index.js";
import type { Failure } from "../../core/events/worker.js";
import type { JobRun } from "../../core/fold/jobs.js";
import { verdictOf } from "../../core/stage.js";
import type { Attempt } from "../../core/state.js";
import { failJob, isOver, nameJob } from "../../core/steps/job.js";
import { backoffMs, PATIENCE, pause, pollDelayMs } from "../../jobs/patience.js";
import type { JobHandle, JobResult } from "../../jobs/provider.js";
import { checkHandle, checkResult, reasonOf } from "../../jobs/replies.js";
import { attemptFile } from "../../journal/layout.js";
import { writeWhole } from "../../os/files.js";
import { withDeadline } from "../../os/timer.js";
import type { RunnerContext } from "../context.js";
import { JobLog } from "./job-log.js";
import type { Providers } from "./providers.js";
import type { JobSubject } from "./request.js";

/** The outcome of one round of calls. If both `handle` and `error` are set, only the job's result is missing. */
type Sighting = { handle?: JobResult; error?: unknown; failed: boolean };

function failureOf(job: JobRun, { state, message }: JobHandle): Failure | null {
  if (state === "completed") return null;
  const how = state === "blocked" ? "is blocked" : state === "stopped" ? "was stopped" : "failed";
  return {
    code: `job_${state}`,
    message: `Job ${nameJob(job)} ${how}${message ? `: ${reasonOf(message)}` : "."}`,
    remedy: "",
    needsPerson: state === "blocked",
  };
}

function waitingChange(attempt: Attempt, job: JobRun, { state, waiting }: JobHandle): Draft[] {
  const message = ((state === "queued" || state === "running") && waiting?.message) || null;
  const remedy = (message && waiting?.remedy) || null;
  const same = message === (job.waiting?.message ?? null) && remedy === (job.waiting?.remedy ?? null);
  return same ? [] : [attemptEvent(attempt, "job.waiting", { message, remedy })];
}

/** Asks providers about jobs until they end, and records what changes. */
export class Follower {
  readonly #context: RunnerContext;
  readonly #providers: Providers;
  /** The attempts whose jobs this runner has started or reattached. */
  readonly attached = new WeakSet<Attempt>();
  #following = 0;

  constructor(context: RunnerContext, providers: Providers) {
    this.#context = context;
    this.#providers = providers;
  }

  async follow(subject: JobSubject, jobId: string): Promise<void> {
    const { attempt, signal } = subject;
    const log = new JobLog(this.#context.store.runDir, attempt);
    this.#following++;
    try {
      for (let failures = 0; !signal.aborted && !verdictOf(attempt); ) {
        const seen = await this.#look(subject, jobId, PATIENCE.callMs);
        if (signal.aborted) return;
        this.#take(subject, seen, log);
        failures = seen.failed ? failures + 1 : 0;
        const delayMs = pollDelayMs(Date.now() - attempt.startedAtMs, this.#following);
        await pause(Math.max(delayMs, backoffMs(failures)), signal);
      }
    } finally {
      this.#following--;
      log.close();
    }
  }

  /** Ends the attempt: with its job's outcome if there is one by now, and otherwise as timed out. */
  async lookLast(subject: JobSubject, jobId: string): Promise<void> {
    const { attempt, job, signal } = subject;
    const seen = await this.#look(subject, jobId, PATIENCE.overtimeMs);
    if (signal.aborted) return;
    const log = new JobLog(this.#context.store.runDir, attempt);
    this.#take(subject, seen, log);
    log.close();
    if (verdictOf(attempt)) return;
    const message = `Job ${nameJob(job)} has completed, but its result cannot be had: ${reasonOf(seen.error)}`;
    this.#context.record([
      job.state === "completed"
        ? failJob(attempt, { code: "job_result_missing", message, remedy: "", needsPerson: true })
        : attemptEvent(attempt, "worker.timed_out", {}),
    ]);
  }

  async #look({ attempt, work, signal }: JobSubject, jobId: string, withinMs: number): Promise<Sighting> {
    let handle: JobHandle | undefined;
    try {
      const provider = await this.#providers.get(work);
      const ask = (method: "status" | "reattach" | "result"): Promise<unknown> =>
        withDeadline(`${method}()`, withinMs, () => provider[method](jobId), signal);
      const method = this.attached.has(attempt) ? "status" : "reattach";
      handle = checkHandle(method, await ask(method), jobId);
      this.attached.add(attempt);
      if (!isOver(handle.state)) return { handle, failed: false };
      const result = checkResult(await ask("result"), jobId);
      if (!isOver(result.state))
        throw new Error(`The reply to result() says that the job is ${result.state}`);
      const told = Object.entries(result).filter(([, value]) => value !== undefined);
      return { handle: { ...handle, ...Object.fromEntries(told) }, failed: false };
    } catch (error) {
      // A job that did not complete may have no result to give.
      return { handle, error, failed: !handle || handle.state === "completed" };
    }
  }

  #take(subject: JobSubject, { handle, error, failed }: Sighting, log: JobLog): void {
    const { record, warn } = this.#context;
    const { attempt, job } = subject;
    log.add(handle?.log);
    const events = handle ? this.#changes(subject, handle) : [];
    if (failed && codeOf(error) === "job_gone") {
      const message = `Job ${nameJob(job)} is gone, and its outcome unknown: ${reasonOf(error)}`;
      events.push(failJob(attempt, { code: "job_gone", message, remedy: "", needsPerson: true }));
    } else if (failed !== (attempt.warning !== null)) {
      const reason = `Job ${nameJob(job)} cannot be asked about, and is tried again: ${reasonOf(error)}`;
      events.push(attemptEvent(attempt, "job.unreachable", { reason: failed ? reason : null }));
      if (failed) warn(`Job ${job.jobId} could not be asked about.`, error);
    }
    if (events.length > 0) record(events);
    if (handle && !failed && (isOver(handle.state) || handle.state === "blocked")) {
      this.#conclude(subject, handle, log);
    }
  }

  #changes({ task, attempt, job }: JobSubject, handle: JobHandle): Draft[] {
    const { state, url = job.url, links = job.links, note } = handle;
    const same = JSON.stringify([state, url, links]) === JSON.stringify([job.state, job.url, job.links]);
    return [
      ...(same ? [] : [attemptEvent(attempt, "job.updated", { state, url, links })]),
      ...(note && note !== task.notes.at(-1) ? [attemptEvent(attempt, "worker.noted", { text: note })] : []),
      ...waitingChange(attempt, job, handle),
    ];
  }

  #conclude({ attempt, job }: JobSubject, handle: JobResult, log: JobLog): void {
    const { store, record } = this.#context;
    const { output } = handle;
    if (output !== undefined) {
      writeWhole(attemptFile(store.runDir, attempt, "result.txt"), output, { fsync: true });
      if (log.isEmpty) log.add({ offset: 0, text: output });
    }
    const error = failureOf(job, handle);
    const exitCode = error ? (handle.exitCode ?? null) : 0;
    record([attemptEvent(attempt, "worker.completed", { exitCode, result: output ?? null, error })]);
  }
}
