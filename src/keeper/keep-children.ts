import { setTimeout as pause } from "node:timers/promises";
import type { ProcessIdentity } from "../core/state.js";
import { identify, isAlive } from "../os/identity.js";
import type { ProcessTable } from "../os/table.js";
import { endProcess } from "../os/tree.js";

/**
 * When a session's leader exits, the terminal hangs up on the group in its foreground. So on a pty a shell
 * leads, gives the command a group of its own, and stays until that has left the foreground.
 */
export const JOB_CONTROL = "set -m; trap : HUP;";

/** Ends a worker's command, and leaves the children that it started. */
export async function endCommandOnly(
  table: ProcessTable,
  leader: ProcessIdentity,
  graceMs: number,
): Promise<void> {
  if (!isAlive(leader, table)) return;
  const isShell = table.argv(leader.pid).join(" ").includes(JOB_CONTROL);
  for (const { pid, parent } of isShell ? table.all() : []) {
    if (parent === leader.pid) await endProcess(table, identify(pid, table), graceMs);
  }
  // The shell exits by itself once it has taken the foreground back. A signal before that would undo it all.
  if (isShell) await untilExited(table, leader, graceMs);
  await endProcess(table, leader, graceMs);
}

async function untilExited(table: ProcessTable, leader: ProcessIdentity, waitMs: number): Promise<void> {
  for (const endMs = performance.now() + waitMs; isAlive(leader, table) && performance.now() < endMs; )
    await pause(2);
}
