import { messageOf } from "../../core/errors.js";
import { GitFailure } from "../git.js";
import { type Lander, notLanded } from "./order.js";

const LONGEST_COMPLAINT = 4096;

/** Housekeeping that git starts in the background would be ended with the step. */
export const NO_HOUSEKEEPING = ["-c", "gc.auto=0", "-c", "maintenance.auto=false"];

/** Commits what is staged, with the user's hooks, identity and signature. With no message, it concludes a merge. */
export async function commit(lander: Lander, folder: string, message: string | null): Promise<void> {
  const words = message === null ? ["--no-edit", "--cleanup=strip"] : ["--message", message];
  try {
    await lander.git(folder, ...NO_HOUSEKEEPING, "commit", "--quiet", "--allow-empty", ...words);
  } catch (error) {
    if (!(error instanceof GitFailure) || error.exitCode === undefined) throw error;
    const said = (error.stderr || messageOf(error)).slice(-LONGEST_COMPLAINT).trim();
    // git exits with 1 when a hook objects, and with 128 when it has no identity or cannot sign.
    if (error.exitCode !== 1)
      throw notLanded(lander, "commit_failed", `git could not commit the work: ${said}`, "Put that right");
    const first = `Mend the work in ${lander.worktree.path}, or give a --message that the hook takes`;
    throw notLanded(
      lander,
      "commit_refused",
      `A hook refused to commit the work: ${error.stderr && said}`,
      first,
    );
  }
}
