import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { runGit } from "./git.js";
import { requireGitDir } from "./integrity.js";
import { type Worktree, workIn } from "./worktrees.js";

export const NOBODY = ["-c", "user.name=paneward", "-c", "user.email=paneward@localhost"];

/**
 * Makes a commit with all of a worktree's work, committed or not. The worktree's files, index and branch are unchanged.
 * The same work gives the same commit, so a retry can tell whether the work has changed.
 */
export async function snapshotOf(worktree: Worktree, taskId: string, env: Environment): Promise<string> {
  const { path } = worktree;
  const index = join(requireGitDir(worktree), "index");
  const scratch = mkdtempSync(join(tmpdir(), "paneward-index-"));
  const indexFile = join(scratch, "index");
  const options = { cwd: path, env, indexFile, showsErrors: false };
  const git = (...args: string[]): Promise<string> => runGit(args, options);
  try {
    // Keep the index's timestamp. git uses it to find files that may have changed just as the index was written.
    if (existsSync(index)) cpSync(index, indexFile, { preserveTimestamps: true });
    const overlooked = await overlookedFiles(git, path);
    for (const flag of overlooked.length > 0 ? ["--no-assume-unchanged", "--no-skip-worktree"] : [])
      await runGit(["update-index", flag, "-z", "--stdin"], { ...options, input: overlooked.join("\0") });
    await git("add", "--all");
    let tree = await git("write-tree");
    const work = await workIn((_, ...args) => git(...args), worktree);
    const [tip = "", tipTree, headTree] = (
      await git("rev-parse", work, `${work}^{tree}`, "HEAD^{tree}")
    ).split("\n");
    if (tree === headTree) return tip;
    if (tipTree !== headTree) {
      await git("read-tree", "-i", "-m", "--aggressive", "HEAD", tree, tip);
      tree = await git("write-tree").catch(() => {
        const message = `${taskId} has left its branch, and has since changed files that the branch changes too.`;
        throw refusal(
          "worktree_failed",
          message,
          `Commit that work to ${worktree.branch} in ${path}, then retry.`,
        );
      });
    }
    const date = `@${await git("log", "-1", "--no-show-signature", "--format=%ct", tip, "--")} +0000`;
    const identity = await git("var", "GIT_COMMITTER_IDENT").then(
      () => [],
      () => NOBODY,
    );
    return await runGit(
      [...identity, "commit-tree", "-p", tip, "-m", `Uncommitted work of ${taskId}`, tree],
      {
        ...options,
        env: { ...env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
      },
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Files that are marked skip-worktree or assume-unchanged, whose changes never show in the status. */
export async function overlookedFiles(
  git: (...args: string[]) => Promise<string>,
  path: string,
): Promise<string[]> {
  return (await git("ls-files", "-vz"))
    .split("\0")
    .filter((entry) => /^[a-zS]/.test(entry))
    .map((entry) => entry.slice(2))
    .filter((file) => existsSync(join(path, file)));
}
