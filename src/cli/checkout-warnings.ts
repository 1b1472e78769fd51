import type { Environment, TaskSpec } from "../core/team.js";
import type { TeamWarning } from "../team/warnings.js";

/** Asks git only for a team that has worktrees. `teamFile` gives the file whose own edits do not count. */
export async function checkoutWarnings(
  tasks: readonly TaskSpec[],
  teamFile: () => string | null,
  env: Environment,
): Promise<TeamWarning[]> {
  if (!tasks.some(({ worktree }) => worktree)) return [];
  return (await import("../workspace/advice.js")).changesLeftOut(tasks, teamFile(), env);
}
