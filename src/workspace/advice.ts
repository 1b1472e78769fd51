import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { plural } from "../core/format.js";
import { harmlessLine } from "../core/plain-text.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { startsAtHead, type TeamWarning } from "../team/warnings.js";
import { gitWith } from "./worktrees.js";

const MOST_NAMED = 3;

/** Warns of a checkout's uncommitted changes, which no worktree will have. Changes to `teamFile` are ignored. */
export async function changesLeftOut(
  tasks: readonly TaskSpec[],
  teamFile: string | null,
  env: Environment,
): Promise<TeamWarning[]> {
  const git = gitWith(env);
  const spared = teamFile && existsSync(teamFile) ? realpathSync(teamFile) : null;
  const origins = new Set<string>();
  const warnings: TeamWarning[] = [];
  for (const cwd of new Set(tasks.filter(startsAtHead).map((task) => task.cwd))) {
    // If git fails here, the task will fail too and report why.
    const origin = await git(cwd, "rev-parse", "--show-toplevel").catch(() => null);
    if (origin === null || origins.has(origin)) continue;
    origins.add(origin);
    const files = (await git(origin, "status", "--porcelain", "-z", "--no-renames").catch(() => ""))
      .split("\0")
      .map((entry) => entry.slice(3))
      .filter((file) => file !== "" && join(origin, file) !== spared);
    if (files.length === 0) continue;
    const named = files.slice(0, MOST_NAMED).join(", ") + (files.length > MOST_NAMED ? ", …" : "");
    warnings.push({
      code: "changes_left_out",
      message: harmlessLine(
        `Worktrees start from HEAD, without ${plural(files.length, "uncommitted change")} in ${origin}: ${named}`,
      ),
      remedy: "Commit what the tasks need.",
    });
  }
  return warnings;
}
