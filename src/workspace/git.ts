import { PanewardError } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { loadExeca } from "../os/execa.js";

const GIT_DEADLINE_MS = 10 * 60_000;

const REPOSITORY_VARIABLES = /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|PREFIX)$/;

/**
 * Removes the variables that git sets inside a hook.
 * They would point every git command at the caller's own checkout and index.
 */
export function withoutRepository(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
}

/** git has failed. With no `exitCode`, it was killed or could not be started. */
export class GitFailure extends PanewardError {
  readonly exitCode: number | undefined;
  readonly stderr: string;

  constructor(
    message: string,
    remedy: string,
    { exitCode, stderr }: { exitCode?: number | undefined; stderr?: string },
  ) {
    super("worktree_failed", { message, remedy });
    this.exitCode = exitCode;
    this.stderr = stderr ?? "";
  }
}

interface GitOptions {
  cwd: string;
  env: Environment;
  /** Also copy the error output of git and its hooks to this process's stderr. */
  showsErrors: boolean;
  /** An index file to use in place of the worktree's own. */
  indexFile?: string;
  input?: string;
}

export async function runGit(
  args: string[],
  { cwd, env, showsErrors, indexFile, input = "" }: GitOptions,
): Promise<string> {
  const execa = loadExeca();
  const options = {
    cwd,
    env: { ...withoutRepository(env), GIT_INDEX_FILE: indexFile },
    extendEnv: false,
    input,
    stderr: showsErrors ? (["pipe", "inherit"] as const) : "pipe",
    timeout: GIT_DEADLINE_MS,
    reject: false,
  } as const;
  const result = await execa("git", args, options);
  if (!result.failed) return result.stdout;
  const remedy = "A task with a worktree needs git, and a cwd in a repository that has a commit.";
  throw new GitFailure(
    `git ${args.find((word) => /^[a-z][a-z-]*$/.test(word))} failed in ${cwd}: ${result.stderr || result.shortMessage}`,
    args[0] === "rev-parse" ? remedy : "",
    result,
  );
}
