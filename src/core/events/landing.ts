import * as z from "zod/mini";

/** Events about landing a task's work on a branch. They apply even if they name an earlier attempt. */
export const landingEvents = {
  /** The branch `into` holds the task's work. If the branch had the work already, `commit` equals `previous`. */
  "task.landed": () =>
    z.object({
      into: z.string(),
      /** The commit with all of the task's work. Changes that the task left uncommitted are committed first. */
      work: z.string(),
      /** The tree of `work`. */
      tree: z.string(),
      /** `commit` is the branch's tip after the landing, and `previous` is the tip before. */
      commit: z.string(),
      previous: z.string(),
      /** The branch has the changes of `work`, but not the commit `work` itself. */
      squashed: z.boolean(),
    }),
};
