import * as z from "zod/mini";

/** Events about a task's work and the branch that it is for. They count whichever attempt they name. */
export const landingEvents = {
  /** The branch `into` holds the task's work. Where it did so already, `commit` equals `previous`. */
  "task.landed": () =>
    z.object({
      into: z.string(),
      /** The commit with all of the task's work. What it had left uncommitted is committed first. */
      work: z.string(),
      /** The tree of `work`. */
      tree: z.string(),
      /** The branch's tip afterwards, and before. */
      commit: z.string(),
      previous: z.string(),
      /** The branch has the changes of `work`, and not that commit itself. */
      squashed: z.boolean(),
    }),
};
