import * as z from "zod/mini";
import { identity, maybe, problem } from "./shapes.js";

/** `start` counts from 1 for each kind of step, since a step that was cut short is started again. */
const step = () => ({ step: z.string(), start: z.int() });

/** Events about the steps that run a process before or after an attempt's work. */
export const stepEvents = {
  /** Written just before the step's process is started. Without this event, nothing ran. */
  "step.started": () => z.object(step()),
  "step.spawned": () => z.extend(identity(), step()),
  /** The step's whole process tree is gone, unless `warning` says what could not be ended. */
  "step.ended": () =>
    z.object({
      ...step(),
      outcome: z.enum(["succeeded", "failed", "timed_out", "cancelled", "lost"]),
      exitCode: maybe(z.int()),
      signal: maybe(z.string()),
      error: maybe(problem()),
      warning: maybe(z.string()),
    }),
};
