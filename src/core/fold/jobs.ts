import type { EventData } from "../events/index.js";
import type { JobState, jobEvents } from "../events/jobs.js";
import { remainsOf } from "../stage.js";
import type { Attempt, RunState } from "../state.js";
import type { Folders } from "./folder.js";
import { afterStart } from "./stage.js";

export type JobRecord = EventData<"job.dispatching">;

/** What the journal knows of an attempt's external job. */
export interface JobRun {
  request: JobRecord | null;
  /** Set when nobody knows what came of the request. A null reason means that the runner died during the call. */
  doubt: { reason: string | null } | null;
  ruledOut: boolean;
  jobId: string | null;
  state: JobState | null;
  url: string | null;
  links: Record<string, string>;
  /** What a person must do before the job goes on. */
  waiting?: { message: string; remedy: string | null } | undefined;
}

export function newJobRun(): JobRun {
  return { request: null, doubt: null, ruledOut: false, jobId: null, state: null, url: null, links: {} };
}

/** Whether a request has been sent, and has led to neither a job nor a refusal. */
export function isUnanswered(job: JobRun): boolean {
  return job.request !== null && job.jobId === null && !job.ruledOut;
}

/** Marks every unanswered request as in doubt. A new runner cannot hear the answer to an earlier runner's call. */
export function doubtUnanswered(state: RunState): void {
  for (const task of state.index.active) {
    const job = task.attempts.at(-1)?.job;
    if (job && isUnanswered(job)) job.doubt ??= { reason: null };
  }
}

function see(job: JobRun, { state, url, links }: EventData<"job.updated">): void {
  Object.assign(job, { state, url: url ?? job.url, links: links ?? job.links });
}

export interface JobScope {
  attempt: Attempt;
  job: JobRun;
}

export const jobFolders: Folders<keyof typeof jobEvents, JobScope> = {
  "job.dispatching": ({ attempt, job }, request) => {
    attempt.stage = afterStart(attempt.stage);
    if (job.jobId !== null || request.send <= (job.request?.send ?? 0)) return;
    Object.assign(job, { request, doubt: null, ruledOut: false });
  },
  "job.started": ({ job }, data) => {
    if (job.jobId !== null) return;
    Object.assign(job, { jobId: data.jobId, doubt: null, ruledOut: false });
    see(job, data);
  },
  "job.updated": ({ attempt, job }, data) => {
    see(job, data);
    if (data.state === "stopped") attempt.warning = null;
  },
  "job.waiting": ({ job }, { message, remedy }) => {
    job.waiting = message === null ? undefined : { message, remedy };
  },
  "job.doubted": ({ job }, { reason }) => {
    if (isUnanswered(job)) job.doubt = { reason };
  },
  "job.ruled_out": ({ job }) => {
    job.ruledOut ||= isUnanswered(job);
  },
  "job.unreachable": ({ attempt }, { reason }) => {
    if (!remainsOf(attempt)) attempt.warning = reason;
  },
};
