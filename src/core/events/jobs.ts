import * as z from "zod/mini";
import { maybe, none } from "./shapes.js";

export const JOB_STATES = ["queued", "running", "completed", "failed", "stopped", "blocked"] as const;
export type JobState = (typeof JOB_STATES)[number];

const sighting = () => ({
  state: z.enum(JOB_STATES),
  url: maybe(z.string()),
  links: maybe(z.record(z.string(), z.string())),
});

/** Events about an attempt's external job. They apply to an earlier attempt too, because a job's id may come late. */
export const jobEvents = {
  /** Written to disk before the provider is called. Without this event, nothing was sent. */
  "job.dispatching": () =>
    z.object({
      provider: z.string(),
      requestId: z.string(),
      promptDigest: z.string(),
      /** The job that a follow-up continues. */
      parentJobId: maybe(z.string()),
      /**
       * Counts the sends from 1. A request is sent again only if the provider has said that the request never arrived.
       */
      send: z.int(),
    }),
  "job.started": () => z.object({ jobId: z.string(), ...sighting() }),
  "job.updated": () => z.object(sighting()),
  /** The job waits for a person. A null message means that the wait is over. */
  "job.waiting": () => z.object({ message: z.nullable(z.string()), remedy: z.nullable(z.string()) }),
  /** The call to the provider ended with neither a job nor a refusal. */
  "job.doubted": () => z.object({ reason: z.string() }),
  /** The provider refused the request, or has searched and found no job for the request. */
  "job.ruled_out": none,
  /** The provider cannot be asked about the job. A null reason means that the provider answers again. */
  "job.unreachable": () => z.object({ reason: z.nullable(z.string()) }),
};
