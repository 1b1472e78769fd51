import { closeSync, openSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import type { ProcessIdentity } from "../core/state.js";
import type { Children } from "../os/children.js";
import { identify, isAlive } from "../os/identity.js";
import { makeBlocking } from "../os/pipe.js";
import type { ProcessTable } from "../os/table.js";
import { endProcess } from "../os/tree.js";
import { systemEnv } from "../os/variables.js";

const JOB_CONTROL = "set -m; trap : HUP;";

/**
 * When a session's leader exits, its terminal hangs up on the group in the foreground, and on macOS it stops
 * working for every process. So on a pty a shell leads, and gives the command a group of its own. It writes the
 * command's exit code to descriptor 3, lets go of the terminal, and stays until descriptor 4 is closed.
 */
export function underStayingLeader(argv: string[]): string[] {
  const stay = "exec /bin/sh -c 'read -r _' <&4 >/dev/null 2>&1 3>&- 4<&-";
  // The shell also gets control back when Ctrl-Z stops the command. A stopped command is still a job, so `fg` resumes
  // it.
  const run =
    '"$@" 3>&- 4<&-; code=$?; while [ $code -gt 128 ] && jobs %1 >/dev/null 2>&1; do fg %1 >/dev/null; code=$?; done';
  return ["/bin/sh", "-c", `${JOB_CONTROL} ${run}; echo $code >&3; ${stay}`, "sh", ...argv];
}

/**
 * Ends a worker's command, and leaves the children that it started. `hasExited` tells whether a staying leader has
 * reported the command's exit.
 */
export async function endCommandOnly(
  table: ProcessTable,
  leader: ProcessIdentity,
  graceMs: number,
  hasExited: () => boolean = () => false,
): Promise<void> {
  const isOver = (): boolean => hasExited() || !isAlive(leader, table);
  if (isOver()) return;
  if (table.argv(leader.pid).join(" ").includes(JOB_CONTROL)) {
    for (const { pid, parent } of table.all()) {
      if (parent === leader.pid) await endProcess(table, identify(pid, table), graceMs);
    }
    // Wait for the shell to take the foreground back. Ending the shell before that would hang up on the kept children.
    for (const endMs = performance.now() + graceMs; !isOver() && performance.now() < endMs; ) await pause(2);
  }
  if (!isOver()) await endProcess(table, leader, graceMs);
}

/**
 * Starts a `cat` that logs what kept children print, for as long as they live. Without a reader the children would die.
 * The `cat` also holds `keptFd` open for that long.
 */
export function handOver(children: Children, readFd: number, logFile: string, keptFd?: number): void {
  const log = openSync(logFile, "a", 0o600);
  try {
    makeBlocking(readFd);
    const fds = { 0: readFd, 1: log, 2: log, 3: keptFd };
    children.spawn(
      { argv: ["/bin/sh", "-c", "exec cat 2>/dev/null"], cwd: "/", env: systemEnv(), fds },
      () => {},
    );
  } finally {
    closeSync(log);
  }
}
