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
  /** Calls that have not returned. They outlive their effects, since the answer is wanted however late. */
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
    // Each request waits for the disk. Hundreds in a row would hold up the first ones' connections past their deadlines.
    while (performance.now() > this.#sliceEndsAtMs) await this.#yield();
    // From this look to the call nothing is awaited, so a cancel comes either before it or after the request.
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

  /** The runner acts on a cancel or a timeout at its next step, which may come after this one. */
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
    // Only `retry` gets here past a job that may be alive. Whoever asked has been told of it.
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

  /** Records the job that a request has come to. */
  adopt({ attempt, job }: JobSubject, { jobId, state, url, links }: JobHandle): void {
    if (job.jobId !== null) return;
    this.#recordLate([attemptEvent(attempt, "job.started", { jobId, state, url, links })]);
    new Ledger(this.#context.store.runDir, attempt).noteJob(job.request?.send ?? 1, jobId);
  }

  /** A runner that is leaving drops what it is told, and the answer to a start must not be dropped. */
  #recordLate(events: Draft[]): void {
    this.#context.store.append(events);
    this.#context.record([]);
  }

  /** Stops a job whose attempt has ended without it. */
  async #stopStray(provider: JobProvider, attempt: Attempt): Promise<void> {
    const { job } = attempt;
    if (!job?.jobId || isOver(job.state)) return;
    const trouble = await cancelJob(provider, job.jobId, PATIENCE.cancelMs);
    if (trouble === null) this.#recordLate([attemptEvent(attempt, "job.updated", { state: "stopped" })]);
    else this.#context.warn(`Job ${job.jobId} could not be stopped.`, trouble);
  }
}
