import * as z from "zod/mini";
import { errorClass, identity, maybe, none, pane, problem, session, usage } from "./shapes.js";

const failure = () =>
  z.extend(problem(), {
    errorClass: maybe(errorClass()),
    retryAtMs: maybe(z.number()),
    /** Only a person can tell whether it is safe to try again. */
    needsPerson: maybe(z.boolean()),
  });

export type Failure = z.infer<ReturnType<typeof failure>>;

export const worktreeReport = () =>
  z.object({
    path: z.string(),
    branch: z.string(),
    commits: z.int(),
    filesChanged: z.int(),
    insertions: z.int(),
    deletions: z.int(),
    uncommitted: z.int(),
    stashed: z.optional(z.boolean()),
    warnings: z.optional(z.array(z.string())),
  });

export type WorktreeReport = z.infer<ReturnType<typeof worktreeReport>>;

const exit = () => ({
  exitCode: z.nullable(z.int()),
  signal: maybe(z.union([z.string(), z.int()])),
  /** A person pressed Ctrl-C in the pane. */
  interrupted: maybe(z.boolean()),
});

/** Events about one attempt's worker and its pane. */
export const workerEvents = {
  /** Written just before the worker is started. Without this event, nothing ran. */
  "token.issued": () => z.object({ tokenHash: z.string() }),
  "token.revoked": none,
  "worker.started": () => z.extend(identity(), { surface: z.string() }),
  "worker.noted": () => z.object({ text: z.string() }),
  /**
   * For a long result, `result` holds the start and `resultFile` holds all of it.
   * The file's path is relative to the run's folder.
   */
  "worker.completed": () =>
    z.object({
      ...exit(),
      result: maybe(z.string()),
      resultFile: maybe(z.string()),
      error: maybe(failure()),
    }),
  /** What keeps the worker from starting or going on. Null means that the worker is no longer blocked. */
  "worker.blocked": () =>
    z.object({
      block: z.nullable(
        z.object({
          on: z.enum(["disk", "conversation", "keys"]),
          message: z.string(),
          remedy: z.nullable(z.string()),
        }),
      ),
    }),
  "worker.timed_out": none,
  "worker.cancelled": none,
  "worker.lost": () => z.object({ cause: z.enum(["keeper-died", "reboot"]) }),
  /** The process tree is gone and its output is logged. `exited` means that the worker exited by itself. */
  "worker.ended": () =>
    z.object({
      ...exit(),
      exited: z.boolean(),
      /** Some process of the tree could not be stopped. `warning` says which. */
      survived: maybe(z.boolean()),
      warning: maybe(z.string()),
      /** What a finished worker had left running, by name and pid. */
      leftovers: maybe(z.array(z.string())),
    }),
  "worker.collected": () =>
    z.object({
      usage: maybe(usage()),
      session: maybe(session()),
      worktree: maybe(worktreeReport()),
      /** A command's standard output. The output is the task's result, unless the command has reported a result. */
      result: maybe(z.string()),
      resultFile: maybe(z.string()),
    }),
  /** A person discards the task's worktree and branch. `unlanded` means that the work exists nowhere else. */
  "worktree.dropped": () => z.object({ unlanded: z.boolean() }),
  "surface.spawned": () =>
    z.object({ provider: z.string(), paneId: z.string(), pane: pane(), reused: z.boolean() }),
  "surface.spawn_failed": () => z.object({ reason: z.string() }),
  "surface.hung_up": () => z.object({ continues: z.boolean() }),
  "surface.degraded": () =>
    z.object({ cause: z.enum(["pane-closed", "mux-dead", "unknown"]), paneId: z.nullable(z.string()) }),
};
