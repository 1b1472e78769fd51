import * as z from "zod/mini";
import { maybe, none } from "./shapes.js";

export const JOB_STATES = ["queued", "running", "completed", "failed", "stopped", "blocked"] as const;
export type JobState = (typeof JOB_STATES)[number];

const sighting = () => ({
  state: z.enum(JOB_STATES),
  url: maybe(z.string()),
  links: maybe(z.record(z.string(), z.string())),
});

/** Events about an attempt's external job. They count for an earlier attempt too: an id may come late. */
export const jobEvents = {
  /** On disk before the provider is called: without it, nothing was sent. */
  "job.dispatching": () =>
    z.object({
      provider: z.string(),
      requestId: z.string(),
      promptDigest: z.string(),
      /** The job that a follow-up continues. */
      parentJobId: maybe(z.string()),
      /** Counts from 1. A request is sent again only when the provider has said that it never came. */
      send: z.int(),
    }),
  "job.started": () => z.object({ jobId: z.string(), ...sighting() }),
  "job.updated": () => z.object(sighting()),
  /** The job waits for a person, or, with a null message, no longer does. */
  "job.waiting": () => z.object({ message: z.nullable(z.string()), remedy: z.nullable(z.string()) }),
  /** The call ended with neither a job nor a refusal. */
  "job.doubted": () => z.object({ reason: z.string() }),
  /** The provider refused the request, or has looked and has no job for it. */
  "job.ruled_out": none,
  /** The provider cannot be asked about the job. Null means that it answers again. */
  "job.unreachable": () => z.object({ reason: z.nullable(z.string()) }),
};
