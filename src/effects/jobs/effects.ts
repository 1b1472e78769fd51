import { attemptEvent } from "../../core/events/draft.js";
import { isUnanswered } from "../../core/fold/jobs.js";
import { damagedRecord, failJob, inDoubt, isOver, type JobStep, nameJob } from "../../core/steps/job.js";
import { Ledger } from "../../jobs/ledger.js";
import { backoffMs, cancelJob, PATIENCE, pause } from "../../jobs/patience.js";
import type { JobHandle } from "../../jobs/provider.js";
import { checkHandle, reasonOf } from "../../jobs/replies.js";
import { withDeadline } from "../../os/timer.js";
import type { RunnerContext, Subject } from "../context.js";
import { Dispatcher } from "./dispatcher.js";
import { Follower } from "./follower.js";
import { Providers } from "./providers.js";
import { identityOf, type JobSubject } from "./request.js";

type Search = { found: JobHandle | null } | { unknown: string };

/** Carries out the core's decisions about external jobs. */
export class JobEffects {
  readonly #context: RunnerContext;
  readonly #providers: Providers;
  readonly #dispatcher: Dispatcher;
  readonly #follower: Follower;

  constructor(context: RunnerContext) {
    this.#context = context;
    this.#providers = new Providers(context);
    this.#dispatcher = new Dispatcher(context, this.#providers);
    this.#follower = new Follower(context, this.#providers);
  }

  async perform(step: JobStep, general: Subject): Promise<void> {
    const { attempt, spec, signal } = general;
    const { job } = attempt;
    if (!job || spec.work.kind !== "job" || signal.aborted) return;
    const subject = { ...general, job, work: spec.work };
    if (step === "stop") return this.#stop(subject);
    const fault = this.#faultOf(subject);
    if (fault) return this.#context.record([failJob(attempt, damagedRecord(job, fault))]);
    if (job.jobId !== null) {
      return this.#follower[step === "last-look" ? "lookLast" : "follow"](subject, job.jobId);
    }
    if (step === "find") return this.#find(subject);
    this.#follower.attached.add(attempt);
    return this.#dispatcher.dispatch(subject);
  }

  close(): Promise<void> {
    return this.#providers.close();
  }

  /**
   * Compares the journal's record of a job with the task's definition and the ledger. Returns what is wrong, or null.
   */
  #faultOf(subject: JobSubject): string | null {
    const { store } = this.#context;
    const { request } = subject.job;
    const expected = { ...identityOf(store, subject), provider: subject.work.provider };
    const fields = ["promptDigest", "requestId", "provider"] as const;
    const wrong = fields.find((field) => request && request[field] !== expected[field]);
    if (wrong) return `its ${wrong} does not match the task`;
    return new Ledger(store.runDir, subject.attempt).disagreement(subject.job);
  }

  async #search(subject: JobSubject, tries: number, withinMs: number): Promise<Search> {
    const { attempt, work, signal } = subject;
    const { requestId } = identityOf(this.#context.store, subject);
    for (let failures = 1; ; failures++) {
      try {
        const provider = await this.#providers.get(work);
        if (!provider.find) return { unknown: "The provider has no find()." };
        const find = () => provider.find?.(requestId, { sentAtMs: attempt.startedAtMs });
        const reply = await withDeadline("find()", withinMs, find, signal);
        return { found: reply === undefined || reply === null ? null : checkHandle("find", reply) };
      } catch (error) {
        if (failures >= tries || signal.aborted) return { unknown: `find() failed: ${reasonOf(error)}` };
        await pause(backoffMs(failures), signal);
      }
    }
  }

  async #find(subject: JobSubject): Promise<void> {
    const { record } = this.#context;
    const { attempt, job, signal } = subject;
    const search = await this.#search(subject, PATIENCE.findTries, PATIENCE.callMs);
    if (signal.aborted) return;
    if ("unknown" in search) {
      const why = job.doubt?.reason ?? "Its runner died before the answer came.";
      record([failJob(attempt, inDoubt(job, `${why} ${search.unknown}`))]);
    } else if (search.found) this.#dispatcher.adopt(subject, search.found);
    else record([attemptEvent(attempt, "job.ruled_out", {})]);
  }

  /** Waits a little longer for an unanswered `start`, and then searches for the job that it may have made. */
  async #settleRequest(subject: JobSubject): Promise<void> {
    const { attempt, job, signal } = subject;
    const call = () => this.#dispatcher.outstanding(attempt);
    await withDeadline("start()", PATIENCE.overtimeMs, call, signal).catch(() => {});
    if (!isUnanswered(job)) return;
    // While the call is unanswered, a job that is not found may still appear later.
    const mayStillCome = call() !== undefined;
    const search = await this.#search(subject, 1, PATIENCE.overtimeMs);
    if (signal.aborted || "unknown" in search) return;
    if (search.found) this.#dispatcher.adopt(subject, search.found);
    else if (!mayStillCome) this.#context.record([attemptEvent(attempt, "job.ruled_out", {})]);
  }

  /** Tries to stop the attempt's job. Returns null if nothing can still be running, and otherwise a warning. */
  async #leftRunning(subject: JobSubject): Promise<string | null> {
    const { attempt, job, work } = subject;
    const fault = this.#faultOf(subject);
    if (fault && job.jobId === null) return damagedRecord(job, fault).message;
    if (isUnanswered(job)) await this.#settleRequest(subject);
    const { jobId } = job;
    if (isUnanswered(job))
      return `Request ${job.request?.requestId} may have started a job at ${work.provider}.`;
    if (jobId === null || isOver(job.state)) return null;
    const trouble = await this.#providers
      .get(work)
      .then((provider) => cancelJob(provider, jobId, PATIENCE.cancelMs), reasonOf);
    if (trouble !== null) return `Job ${nameJob(job)} is still running, as far as is known. ${trouble}`;
    this.#context.record([attemptEvent(attempt, "job.updated", { state: "stopped" })]);
    return null;
  }

  async #stop(subject: JobSubject): Promise<void> {
    const warning = await this.#leftRunning(subject);
    if (warning === null && isOver(subject.job.state)) return;
    const ended = { exitCode: null, exited: false, survived: warning !== null, warning };
    if (!subject.signal.aborted) this.#context.record([attemptEvent(subject.attempt, "worker.ended", ended)]);
  }
}
