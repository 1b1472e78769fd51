import { refusal } from "../core/errors.js";
import { commandFor, type RunAddress } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { loadExeca } from "../os/execa.js";
import { saveWorktree, worktreeOf } from "./worktrees.js";

export interface SetUpOrder extends RunAddress {
  taskId: string;
  argv: string[];
  log: string;
}

/** Runs a worktree's set-up command, unless the command has already succeeded in that worktree. */
export async function setUpWorktree(order: SetUpOrder, env: Environment): Promise<void> {
  const worktree = worktreeOf(order.runDir, order.taskId);
  if (!worktree || worktree.isSetUp) return;
  const [program = "", ...args] = order.argv;
  const { failed, exitCode, signal, originalMessage } = await loadExeca()(program, args, {
    ...{ cwd: worktree.cwd, env, extendEnv: false },
    stdio: ["ignore", "inherit", "inherit"],
    reject: false,
    // The keeper ends the whole tree. A second SIGTERM from here would cut the command's clean-up short.
    cleanup: false,
  });
  if (!failed) return saveWorktree(order, { ...worktree, isSetUp: true });
  throw refusal(
    "setup_failed",
    `Its worktree's setup failed (${signal ?? (originalMessage || `exit code ${exitCode}`)}). See ${order.log}`,
    commandFor(order, "retry", order.taskId),
  );
}
