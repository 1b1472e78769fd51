import { constants, cpSync, existsSync, symlinkSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { messageOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { findHook, hooksFolderOf, runHook } from "./hooks.js";
import { requireGitDir } from "./integrity.js";
import { checkOutSubmodules } from "./submodules.js";
import { type Git, gitWith, type Worktree } from "./worktrees.js";

export interface Furnishing {
  /** Patterns of untracked files to bring from the checkout. */
  copy: string[];
  /** The checkout or worktree whose submodules are cloned. */
  source: string;
  /** The descriptor that hooks print to. The default is stderr. */
  outputFd?: number;
}

/** The checkout's untracked files that match `filters`. Nested repositories and paneward's runs are left out. */
async function untracked(git: Git, origin: string, ...filters: string[]): Promise<string[]> {
  const listed = await git(origin, "ls-files", "-z", "--others", "--ignored", ...filters);
  return listed.split("\0").filter((file) => !/^$|\/$|(^|\/)\.paneward\//.test(file));
}

async function included(git: Git, origin: string): Promise<string[]> {
  if (!existsSync(join(origin, ".worktreeinclude"))) return [];
  const ignored = new Set(await untracked(git, origin, "--exclude-standard"));
  return (await untracked(git, origin, "--exclude-from=.worktreeinclude")).filter((file) =>
    ignored.has(file),
  );
}

/** Which of a worktree's untracked `files` were brought from the checkout by `copy`. They are no part of the work. */
export async function copiesAmong(
  git: Git,
  origin: string,
  copy: string[],
  files: string[],
): Promise<string[]> {
  const shared = new Set(copy.length > 0 ? files.filter((file) => existsSync(join(origin, file))) : []);
  if (shared.size === 0) return [];
  const copied = await untracked(git, origin, ...copy.map((pattern) => `--exclude=${pattern}`));
  return copied.filter((file) => shared.has(file));
}

function bring({ origin, path }: Worktree, files: string[]): void {
  const options = { force: false, recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };
  for (const file of new Set(files)) cpSync(join(origin, file), join(path, file), options);
}

/**
 * git resolves a relative `core.hooksPath` in each worktree. Ignored hook files are missing there, so they are copied.
 */
async function bringHooks(git: Git, worktree: Worktree): Promise<void> {
  const { origin, path } = worktree;
  const hooks = await git(origin, "config", "--type=path", "--default=", "core.hooksPath");
  if (hooks === "" || isAbsolute(hooks) || !existsSync(join(origin, hooks))) return;
  if (join(origin, hooks).startsWith(`${origin}/`))
    bring(worktree, await untracked(git, origin, "--exclude-standard", "--", `:(literal)${hooks}`));
  if (!existsSync(join(path, hooks)))
    throw new Error(`Its commits run no hooks, since core.hooksPath (${hooks}) is missing in it.`);
}

/** Runs the post-checkout hook as `git worktree add` does. The worktree stays even if the hook fails. */
async function runCheckoutHook(
  git: Git,
  { origin, path }: Worktree,
  env: Environment,
  outputFd: number,
): Promise<void> {
  const hook = findHook(await hooksFolderOf(git, origin), "post-checkout");
  if (!hook) return;
  const head = await git(path, "rev-parse", "HEAD");
  const failure = await runHook(hook, ["0".repeat(head.length), head, "1"], { cwd: path, env, outputFd });
  if (failure) throw new Error(`The post-checkout hook failed (${failure}).`);
}

/** Fills a worktree that was added with `--no-checkout`. Gives warnings about anything that could not be set up. */
export async function furnish(
  worktree: Worktree,
  { copy, source, outputFd = 2 }: Furnishing,
  env: Environment,
): Promise<string[]> {
  const { origin, path } = worktree;
  const git = gitWith(env, outputFd === 2);
  // git-crypt looks for its keys in the worktree's own git folder.
  const gitDir = requireGitDir(worktree);
  const keys = join(gitDir, "../../git-crypt");
  if (existsSync(keys)) symlinkSync(keys, join(gitDir, "git-crypt"));
  await git(path, "reset", "--hard", "--quiet", "--no-recurse-submodules");

  const warnings: string[] = [];
  const warn = (error: unknown): void => void warnings.push(messageOf(error));
  await checkOutSubmodules(git, path, source).catch((error) =>
    warn(`A submodule is missing: ${messageOf(error)}`),
  );
  const wanted =
    copy.length > 0 ? await untracked(git, origin, ...copy.map((pattern) => `--exclude=${pattern}`)) : [];
  bring(worktree, [...wanted, ...(await included(git, origin))]);
  await bringHooks(git, worktree).catch(warn);
  await runCheckoutHook(git, worktree, env, outputFd).catch(warn);
  return warnings;
}
