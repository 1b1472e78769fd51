import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { loadExeca } from "../os/execa.js";

const GIT_DEADLINE_MS = 10 * 60_000;

const REPOSITORY_VARIABLES = /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|PREFIX)$/;

/** A caller inside a git hook has variables that would point every command at its own checkout and index. */
export function withoutRepository(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
}

export function git(cwd: string, env: Environment, ...args: string[]): Promise<string> {
  return runGit(args, { cwd, env, showsErrors: false });
}

/** With `showsErrors`, what git and its hooks say also goes to this process's stderr. */
export async function runGit(
  args: string[],
  { cwd, env, showsErrors }: { cwd: string; env: Environment; showsErrors: boolean },
): Promise<string> {
  const execa = loadExeca();
  const options = {
    cwd,
    env: withoutRepository(env),
    extendEnv: false,
    stdin: "ignore",
    stderr: showsErrors ? (["pipe", "inherit"] as const) : "pipe",
    timeout: GIT_DEADLINE_MS,
    reject: false,
  } as const;
  const result = await execa("git", args, options);
  if (!result.failed) return result.stdout;
  const remedy = "A task with a worktree needs git, and a cwd in a repository that has a commit.";
  throw refusal(
    "worktree_failed",
    `git ${args[0]} failed in ${cwd}: ${result.stderr || result.shortMessage}`,
    args[0] === "rev-parse" ? remedy : "",
  );
}
