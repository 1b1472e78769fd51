import { setImmediate } from "node:timers/promises";
import { PanewardError, refusal } from "../../core/errors.js";
import { attemptEvent } from "../../core/events/draft.js";
import type { Draft } from "../../core/events/index.js";
import { remainsOf, verdictOf } from "../../core/stage.js";
import type { Attempt } from "../../core/state.js";
import { damagedRecord, failJob, isOver, maySend } from "../../core/steps/job.js";
import { Ledger } from "../../jobs/ledger.js";
import { cancelJob, PATIENCE } from "../../jobs/patience.js";
import type { JobHandle, JobProvider } from "../../jobs/provider.js";
import { checkHandle, reasonOf, refusalOf } from "../../jobs/replies.js";
import { isFatal } from "../../journal/append.js";
import type { RunnerContext } from "../context.js";
import type { Providers } from "./providers.js";
import { identityOf, type JobSubject, parentJobOf, requestOf } from "./request.js";

/** How long requests are sent in a row before anything else gets a turn. */
const SLICE_MS = 50;

/** The only code that calls `start` and `followUp`. */
export class Dispatcher {
  readonly #context: RunnerContext;
  readonly #providers: Providers;
  /** Provider calls that have not returned. A call outlives its effect, since even a late answer must be recorded. */
  readonly #calls = new Map<Attempt, Promise<void>>();
  #sliceEndsAtMs = 0;
  #nextSlice: Promise<void> | null = null;

  constructor(context: RunnerContext, providers: Providers) {
    this.#context = context;
    this.#providers = providers;
  }

  /** Settles once the attempt's outstanding call has been answered, and the answer recorded. */
  outstanding(attempt: Attempt): Promise<void> | undefined {
    return this.#calls.get(attempt);
  }

  async dispatch(subject: JobSubject): Promise<void> {
    const { store, record } = this.#context;
    const { attempt, job, work, signal } = subject;
    if (this.#calls.has(attempt)) return;
    let ready: { provider: JobProvider; parentJobId: string | null };
    try {
      ready = await this.#prepare(subject);
    } catch (error) {
      if (isFatal(error)) throw error;
      const unknown = { code: "job_not_started", message: reasonOf(error), remedy: "" };
      const problem = error instanceof PanewardError ? error.toJSON() : unknown;
      return signal.aborted ? undefined : record([failJob(attempt, problem)]);
    }
    // Each request blocks on a write to the disk. Hundreds in a row would keep the first requests' connections waiting
    // past their deadlines.
    while (performance.now() > this.#sliceEndsAtMs) await this.#yield();
    // Nothing is awaited from this check to the call, so a cancel comes either before the check or after the request.
    if (signal.aborted || !maySend(job) || !this.#isStillWanted(subject)) return;
    const { requestId, promptDigest } = identityOf(store, subject);
    const { provider, parentJobId } = ready;
    const send = (job.request?.send ?? 0) + 1;
    const request = { provider: work.provider, requestId, promptDigest, parentJobId, send };
    record([attemptEvent(attempt, "job.dispatching", request)]);
    if (job.request?.send !== send) return;
    if (!new Ledger(store.runDir, attempt).claim(request)) {
      return record([failJob(attempt, damagedRecord(job, "the request has been sent before"))]);
    }
    const call = this.#call(subject, provider, parentJobId).finally(() => this.#calls.delete(attempt));
    this.#calls.set(attempt, call);
    await call;
  }

  #yield(): Promise<void> {
    this.#nextSlice ??= setImmediate().then(() => {
      this.#nextSlice = null;
      this.#sliceEndsAtMs = performance.now() + SLICE_MS;
    });
    return this.#nextSlice;
  }

  /** Checks for a cancel or a timeout directly, because the runner's loop may not have acted on it yet. */
  #isStillWanted({ task, attempt }: JobSubject): boolean {
    const overdue = this.#context.now() >= attempt.startedAtMs + (task.plan.timeoutMs ?? Infinity);
    return !verdictOf(attempt) && task.stop === null && !this.#context.store.state.cancelling && !overdue;
  }

  async #prepare(subject: JobSubject): Promise<{ provider: JobProvider; parentJobId: string | null }> {
    const { task, attempt, work } = subject;
    const provider = await this.#providers.get(work);
    const parentJobId = parentJobOf(this.#context.store, subject);
    if (parentJobId !== null && !provider.followUp) {
      throw refusal(
        "follow_up_unsupported",
        `The job provider "${work.provider}" has no followUp, so job ${parentJobId} cannot be continued.`,
        "To start a new job, remove followUp from the task.",
      );
    }
    // The earlier attempt's job can still be alive only after a `retry`. Whoever asked for the retry was told of that
    // job.
    const earlier = task.attempts[attempt.attempt - 2];
    if (earlier) await this.#stopStray(provider, earlier);
    return { provider, parentJobId };
  }

  async #call(subject: JobSubject, provider: JobProvider, parentJobId: string | null): Promise<void> {
    const { attempt, work } = subject;
    const request = requestOf(this.#context.store, subject);
    const method = parentJobId === null ? "start" : "followUp";
    let handle: JobHandle;
    try {
      const reply =
        parentJobId === null ? provider.start(request) : provider.followUp?.({ ...request, parentJobId });
      handle = checkHandle(method, await reply);
    } catch (error) {
      const refused = refusalOf(work.provider, error);
      const reason = `The call of ${method}() failed: ${reasonOf(error)}`;
      return this.#recordLate(
        refused
          ? [attemptEvent(attempt, "job.ruled_out", {}), failJob(attempt, refused)]
          : [attemptEvent(attempt, "job.doubted", { reason })],
      );
    }
    this.adopt(subject, handle);
    if (remainsOf(attempt)) await this.#stopStray(provider, attempt);
  }

  /** Records the job that a request has started. */
  adopt({ attempt, job }: JobSubject, { jobId, state, url, links }: JobHandle): void {
    if (job.jobId !== null) return;
    this.#recordLate([attemptEvent(attempt, "job.started", { jobId, state, url, links })]);
    new Ledger(this.#context.store.runDir, attempt).noteJob(job.request?.send ?? 1, jobId);
  }

  /**
   * Appends to the journal directly. `record` drops events while the runner is leaving, and the answer to a start must
   * not be dropped.
   */
  #recordLate(events: Draft[]): void {
    this.#context.store.append(events);
    this.#context.record([]);
  }

  /** Stops a job that is still running although its attempt has ended. */
  async #stopStray(provider: JobProvider, attempt: Attempt): Promise<void> {
    const { job } = attempt;
    if (!job?.jobId || isOver(job.state)) return;
    const trouble = await cancelJob(provider, job.jobId, PATIENCE.cancelMs);
    if (trouble === null) this.#recordLate([attemptEvent(attempt, "job.updated", { state: "stopped" })]);
    else this.#context.warn(`Job ${job.jobId} could not be stopped.`, trouble);
  }
}
