import { existsSync, realpathSync } from "node:fs";
import { harmlessLine } from "../core/plain-text.js";
import type { Environment, TaskSpec } from "../core/team.js";
import { warn } from "./invocation.js";

const MOST_SHOWN = 10;

/** Says what the tasks' worktrees will be without. An edit to `teamFile` is no such thing. */
export async function adviseOnWorktrees(
  tasks: readonly TaskSpec[],
  teamFile: () => string | null,
  env: Environment,
): Promise<void> {
  if (!tasks.some(({ worktree }) => worktree)) return;
  const { worktreeAdvice } = await import("../workspace/advice.js");
  const file = teamFile();
  const advice = await worktreeAdvice(tasks, file && existsSync(file) ? realpathSync(file) : null, env);
  for (const line of advice.slice(0, MOST_SHOWN)) warn(`Warning: ${harmlessLine(line)}`);
  if (advice.length > MOST_SHOWN) warn(`Warning: the same holds for ${advice.length - MOST_SHOWN} more.`);
}
