import type { Environment, TaskSpec } from "../core/team.js";
import type { TeamWarning } from "../team/warnings.js";

/**
 * Warns of changes in the checkout that worktrees will not have. Git is asked only if the team has worktrees. Changes
 * to the file that `teamFile` returns do not count.
 */
export async function checkoutWarnings(
  tasks: readonly TaskSpec[],
  teamFile: () => string | null,
  env: Environment,
): Promise<TeamWarning[]> {
  if (!tasks.some(({ worktree }) => worktree)) return [];
  return (await import("../workspace/advice.js")).changesLeftOut(tasks, teamFile(), env);
}
