import * as z from "zod/mini";
import { approvalMode, budget, errorClass, identity, maybe, none } from "./shapes.js";

/** Events about the run as a whole. */
export const runEvents = {
  "run.started": () => z.object({ name: z.nullable(z.string()), tasks: z.int() }),
  /** No more tasks are coming from the program that kept the run open. */
  "run.sealed": none,
  /** A controller takes its run up again after closing it. */
  "run.reopened": none,
  /** Nothing waits for a person from here to the run's end. */
  "run.unattended": none,
  "run.cancel_requested": none,
  "run.finished": () => z.object({ status: z.enum(["succeeded", "failed", "cancelled", "needs_attention"]) }),
  "runner.started": () => z.extend(identity(), { provider: z.nullable(z.string()) }),
  /** Proves that every earlier keeper is dead. */
  "keeper.started": identity,
  /** The wall clock was set while a runner was live. `count` numbers the run's jumps from 1. */
  "clock.jumped": () => z.object({ byMs: z.number(), count: z.int() }),
  "surface.locked_out": () => z.object({ cause: z.enum(["degrade", "spawn-fail"]) }),
  "surface.unlocked": () => z.object({ provider: z.nullable(z.string()) }),
  /**
   * A null mode clears the choice. Without `task`, the mode is the run's.
   * With `call`, the change counts only if that call is approved.
   */
  "mode.changed": () =>
    z.object({ mode: z.nullable(approvalMode()), task: maybe(z.string()), call: maybe(z.string()) }),
  /** Without `task`, the run's budget has changed. */
  "budget.changed": () => z.object({ task: maybe(z.string()), budget: budget() }),
  /** An allow rule for the rest of the run. */
  "rule.added": () => z.object({ rule: z.string(), by: z.string() }),
  "backpressure.started": () =>
    z.object({ account: z.string(), errorClass: errorClass(), untilMs: z.number() }),
  "backpressure.released": () => z.object({ account: z.string(), deferred: z.int() }),
  "backpressure.exhausted": () => z.object({ account: z.string(), untilMs: z.number() }),
};
