import { refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";

const GIT_DEADLINE_MS = 10 * 60_000;

export async function git(cwd: string, env: Environment, ...args: string[]): Promise<string> {
  const { execa } = await import("execa");
  // A caller inside a git hook has these set, and they would point every command at its own repository.
  const clean = Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)$/.test(name));
  const options = {
    cwd,
    env: Object.fromEntries(clean),
    extendEnv: false,
    stdin: "ignore",
    timeout: GIT_DEADLINE_MS,
    reject: false,
  } as const;
  const result = await execa("git", args, options);
  if (!result.failed) return result.stdout;
  const remedy = "A task with a worktree needs git, and a cwd in a repository that has a commit.";
  throw refusal(
    "worktree_failed",
    `git ${args[0]} failed in ${cwd}: ${result.stderr || result.shortMessage}`,
    remedy,
  );
}
