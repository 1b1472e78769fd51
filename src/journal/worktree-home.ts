import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A link to the folder that holds the run's worktrees, or that folder itself. */
export const worktreesFolder = (runDir: string): string => join(runDir, "worktrees");

/** A file beside a run's worktrees that holds the path of the run's folder. No worktree's name starts with a dot. */
export const OWNER_FILE = ".paneward-run";

/** If a folder holds a run's worktrees, gives that run's folder. Otherwise null. */
export function ownerOf(folder: string): string | null {
  const file = join(folder, OWNER_FILE);
  try {
    return existsSync(file) ? readFileSync(file, "utf8") : null;
  } catch {
    return null;
  }
}

/** The folder of worktrees that a path lies in, or null. */
export function homeAround(path: string, runsFolder: string): string | null {
  for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
    const runDir = dirname(folder);
    if (ownerOf(folder) || (dirname(runDir) === runsFolder && folder === worktreesFolder(runDir)))
      return folder;
  }
  return null;
}
