import type { JobRun } from "../fold/jobs.js";
import { nameJob } from "../steps/job.js";
import type { Waiting } from "./types.js";
import { forPerson } from "./waits.js";

/**
 * What a job wants of a person. The wait is never on `approval` or `answer`, because this run cannot give a job either.
 */
export function jobWaiting(job: JobRun | null): Waiting | null {
  if (!job?.waiting) return null;
  return forPerson("person", job.waiting.message, job.waiting.remedy ?? `Look at job ${nameJob(job)}.`);
}
