import * as z from "zod/mini";
import { LOSS_POLICIES } from "../team.js";
import { jobEvents } from "./jobs.js";
import { approvalMode, budget, errorClass, maybe, none, problem, session } from "./shapes.js";
import { worktreeReport } from "./worker.js";

const taskPlan = () =>
  z.object({
    id: z.string(),
    /** What a child's parent calls it, where another task had that id. */
    name: z.optional(z.string()),
    kind: z.enum(["command", "agent", "job"]),
    needs: z.array(z.string()),
    after: z.optional(z.array(z.string())),
    /** Set for a group. `size` is null until its items are known, and its tasks are then its needs. */
    group: z.optional(z.object({ pairs: z.array(z.string()), size: z.nullable(z.int()) })),
    member: z.optional(z.object({ group: z.string(), item: z.string() })),
    service: z.optional(z.boolean()),
    /** The task of this run whose conversation or job it continues. */
    follows: z.nullable(z.string()),
    /** The same for a task of an earlier run, as RUN/TASK. */
    followsEarlier: maybe(z.string()),
    tiers: z.array(z.string()),
    interactive: maybe(z.boolean()),
    promptless: maybe(z.boolean()),
    check: maybe(z.object({ rounds: z.int(), timeoutMs: z.nullable(z.number()) })),
    merge: maybe(z.object({ into: z.nullable(z.string()), squash: z.boolean() })),
    timeoutMs: z.nullable(z.number()),
    budget: maybe(budget()),
    /** It is a job with a prompt, and so calls a model somewhere else. */
    promptsJob: maybe(z.boolean()),
    graceMs: maybe(z.number()),
    result: maybe(z.literal("stdout")),
    retries: z.int(),
    visible: z.boolean(),
    rerun: z.boolean(),
    keepChildren: z.boolean(),
    worktree: z.boolean(),
    setsUp: maybe(z.boolean()),
    onSurfaceLoss: z.enum(LOSS_POLICIES),
    approvalMode: z.nullable(approvalMode()),
    /** However it ends, the run may succeed. */
    optional: z.optional(z.boolean()),
    /** Tells whether a child that is added again comes with other work. */
    workDigest: z.optional(z.string()),
  });

/** What decisions need of a task. Commands, prompts and variables may hold secrets, and stay out of it. */
export type TaskPlan = z.infer<ReturnType<typeof taskPlan>>;

const ended = () => z.object({ error: problem() });

/** Events that move a task along. Their `attempt` is the task's latest one, or 0 before the first. */
export const taskEvents = {
  "task.added": () => z.object({ plan: taskPlan(), parent: z.nullable(z.string()) }),
  "task.started": () =>
    z.object({
      wantsPane: z.boolean(),
      /** Why it runs headless although the run has a surface. */
      headlessReason: maybe(z.string()),
      agent: maybe(z.string()),
      canary: maybe(z.boolean()),
      /** Its agent runs its own UI for a person. A silent one is given no prompt. */
      attended: maybe(z.enum(["prompted", "silent"])),
      /** The decisions and answers that this attempt's resume note reports. */
      reports: maybe(z.array(z.string())),
    }),
  /** It keeps its success from an earlier run, and with that what a later task may go on from. */
  "task.reused": () =>
    z.object({
      runId: z.string(),
      result: maybe(z.string()),
      resultFile: maybe(z.string()),
      agent: maybe(z.object({ name: z.string(), session: z.nullable(session()), hadOwnUi: z.boolean() })),
      job: maybe(
        z.object({ request: jobEvents["job.dispatching"](), jobId: z.string(), url: z.nullable(z.string()) }),
      ),
      worktree: maybe(worktreeReport()),
    }),
  "task.requeued": () =>
    z.object({
      cause: z.enum([
        "surface-lost",
        "keeper-died",
        "reboot",
        "retry",
        "cooldown",
        "message",
        "open",
        "check",
        "land",
      ]),
    }),
  "task.fell_over": () => z.object({ from: z.string(), tier: z.int(), reason: errorClass() }),
  "task.stop_requested": () => z.object({ next: z.enum(["cancel", "retry", "open"]) }),
  "task.finish_requested": none,
  /** A service that it needs has ended under it, so it is stopped, and fails. */
  "task.lost_service": () => z.object({ service: z.string() }),
  /** A group's items, and the task for each. They are on record once. */
  "group.expanded": () => z.object({ members: z.array(z.object({ id: z.string(), item: z.string() })) }),
  "service.ready": none,
  /** No task needs the service any more, so its end is a success. */
  "service.released": none,
  /** A service that was released is needed again. */
  "service.recalled": none,
  /** With a text, its agent is sent back to work. Without one, its UI is opened for a person. */
  "task.reopened": () => z.object({ text: z.nullable(z.string()) }),
  /** It comes with a plan where a controller or a parent defines the task anew. */
  "task.retried": () => z.object({ plan: z.optional(taskPlan()) }),
  "task.succeeded": none,
  "task.failed": ended,
  "task.cancelled": ended,
  "task.skipped": ended,
  "task.needs_attention": ended,
  "recovery.scheduled": () =>
    z.object({ errorClass: errorClass(), count: z.int(), dueAtMs: z.number(), tier: z.int() }),
  "recovery.started": () => z.object({ count: z.int() }),
  "recovery.exhausted": () => z.object({ errorClass: errorClass(), count: z.int() }),
};
