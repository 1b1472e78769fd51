import { accessSync, constants } from "node:fs";
import { join, resolve } from "node:path";
import type { Environment } from "../core/team.js";
import { loadExeca } from "../os/execa.js";
import { withoutRepository } from "./git.js";
import type { Git } from "./worktrees.js";

export async function hooksFolderOf(git: Git, folder: string): Promise<string> {
  return resolve(folder, await git(folder, "rev-parse", "--git-path", "hooks"));
}

/** The path of a hook that git would run, or null. */
export function findHook(hooksFolder: string, name: string): string | null {
  try {
    accessSync(join(hooksFolder, name), constants.X_OK);
    return join(hooksFolder, name);
  } catch {
    return null;
  }
}

/** Runs a hook as git does. Gives a description of the failure, or null on success. */
export async function runHook(
  hook: string,
  args: string[],
  { cwd, env, outputFd = 2 }: { cwd: string; env: Environment; outputFd?: number },
): Promise<string | null> {
  const { failed, exitCode, signal, code } = await loadExeca()(hook, args, {
    ...{ cwd, env: withoutRepository(env), extendEnv: false },
    // The cast is needed because execa's types allow no descriptor above 9.
    stdio: ["ignore", outputFd as 2, outputFd as 2],
    reject: false,
  });
  return failed ? (signal ?? code ?? `exit code ${exitCode}`) : null;
}
