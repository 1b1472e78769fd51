import { relative } from "node:path";
import { plural } from "../core/format.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { gitWith } from "./worktrees.js";

const MOST_NAMED = 3;

const some = (names: string[]): string =>
  names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : "");

const startsAtHead = ({ worktree, work }: TaskSpec): boolean =>
  work.kind !== "job" && worktree !== null && worktree.from === null && worktree.base === undefined;

function unseenNeeds(tasks: readonly TaskSpec[]): string[] {
  const withWorktree = new Set(tasks.filter(({ worktree }) => worktree).map(({ id }) => id));
  return tasks.filter(startsAtHead).flatMap(({ id, needs }) => {
    const unseen = needs.filter((need) => withWorktree.has(need)).map((need) => JSON.stringify(need));
    if (unseen.length === 0) return [];
    const remedy = `Give it worktree: {from: ${unseen[0]}}, or {base: HEAD} if that is meant.`;
    return `${JSON.stringify(id)} needs ${some(unseen)}, but its worktree starts from HEAD, without that work. ${remedy}`;
  });
}

async function leftBehind(
  tasks: readonly TaskSpec[],
  teamFile: string | null,
  env: Environment,
): Promise<string[]> {
  const git = gitWith(env);
  const origins = new Set<string>();
  const warnings: string[] = [];
  for (const cwd of new Set(tasks.filter(startsAtHead).map((task) => task.cwd))) {
    // Where git fails, the task will say why.
    const origin = await git(cwd, "rev-parse", "--show-toplevel").catch(() => null);
    if (origin === null || origins.has(origin)) continue;
    origins.add(origin);
    const files = (await git(origin, "status", "--porcelain", "-z", "--no-renames").catch(() => ""))
      .split("\0")
      .map((entry) => entry.slice(3))
      .filter((file) => file !== "" && file !== (teamFile && relative(origin, teamFile)));
    if (files.length === 0) continue;
    const changes = `${plural(files.length, "uncommitted change")} in ${origin}: ${some(files)}`;
    warnings.push(`Worktrees start from HEAD, without ${changes}. Commit what the tasks need.`);
  }
  return warnings;
}

/** Names the work that a team's worktrees will be without, though one might expect it there. */
export async function worktreeAdvice(
  tasks: readonly TaskSpec[],
  teamFile: string | null,
  env: Environment,
): Promise<string[]> {
  return [...(await leftBehind(tasks, teamFile, env)), ...unseenNeeds(tasks)];
}
