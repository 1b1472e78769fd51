import * as z from "zod/mini";
import { LOSS_POLICIES } from "../team.js";
import { jobEvents } from "./jobs.js";
import { approvalMode, budget, errorClass, maybe, none, problem, session } from "./shapes.js";
import { worktreeReport } from "./worker.js";

const taskPlan = () =>
  z.object({
    id: z.string(),
    /** The name that a parent gave its child. Set only if another task already had that name as its id. */
    name: z.optional(z.string()),
    kind: z.enum(["command", "agent", "job"]),
    needs: z.array(z.string()),
    after: z.optional(z.array(z.string())),
    /** Set for a group. `size` is null until the items are known. From then on, the group's tasks are its needs. */
    group: z.optional(z.object({ pairs: z.array(z.string()), size: z.nullable(z.int()) })),
    member: z.optional(z.object({ group: z.string(), item: z.string() })),
    service: z.optional(z.boolean()),
    /** The task of this run whose conversation or job this task continues. */
    follows: z.nullable(z.string()),
    /** Like `follows`, for a task of an earlier run. The form is RUN/TASK. */
    followsEarlier: maybe(z.string()),
    tiers: z.array(z.string()),
    interactive: maybe(z.boolean()),
    promptless: maybe(z.boolean()),
    check: maybe(z.object({ rounds: z.int(), timeoutMs: z.nullable(z.number()) })),
    merge: maybe(z.object({ into: z.nullable(z.string()), squash: z.boolean() })),
    timeoutMs: z.nullable(z.number()),
    budget: maybe(budget()),
    /** The task is a job with a prompt, so it calls a model somewhere else. */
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
    /** The run may succeed however this task ends. */
    optional: z.optional(z.boolean()),
    /** A digest of a child's keys. It shows whether a child that is added again comes with other work. */
    workDigest: z.optional(z.string()),
  });

/**
 * The facts about a task that decisions need. Commands, prompts and variables are left out, as they may hold secrets.
 */
export type TaskPlan = z.infer<ReturnType<typeof taskPlan>>;

const ended = () => z.object({ error: problem() });

/** Events that move a task along. Their `attempt` is the task's latest one, or 0 before the first. */
export const taskEvents = {
  "task.added": () => z.object({ plan: taskPlan(), parent: z.nullable(z.string()) }),
  "task.started": () =>
    z.object({
      wantsPane: z.boolean(),
      /** Why the attempt runs headless although the run has a surface. */
      headlessReason: maybe(z.string()),
      agent: maybe(z.string()),
      canary: maybe(z.boolean()),
      /** Set when the agent runs its own UI for a person. A `silent` agent is given no prompt. */
      attended: maybe(z.enum(["prompted", "silent"])),
      /** The decisions and answers that this attempt's resume note reports. */
      reports: maybe(z.array(z.string())),
    }),
  /**
   * The task keeps its success from an earlier run.
   * The event carries what later tasks may build on: the result, the session, the job and the worktree.
   */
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
  /** A service that the task needs has ended while the task ran. The task is stopped, and fails. */
  "task.lost_service": () => z.object({ service: z.string() }),
  /** A group's items, and the task for each item. A group is expanded only once. */
  "group.expanded": () => z.object({ members: z.array(z.object({ id: z.string(), item: z.string() })) }),
  "service.ready": none,
  /** No task needs the service any more, so its end is a success. */
  "service.released": none,
  /** A service that was released is needed again. */
  "service.recalled": none,
  /** With a text, the task's agent is sent back to work. With null, the agent's UI is opened for a person. */
  "task.reopened": () => z.object({ text: z.nullable(z.string()) }),
  /** `plan` is set when a controller or a parent gives the task a new definition. */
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
