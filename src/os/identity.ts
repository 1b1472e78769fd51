import { statSync } from "node:fs";
import type { ProcessIdentity } from "../core/state.js";
import { createDarwinTable } from "./darwin-table.js";
import { IS_LINUX } from "./platform.js";
import { createProcfsTable } from "./procfs.js";
import type { ProcessTable } from "./table.js";

export function systemTable(): ProcessTable {
  return IS_LINUX ? createProcfsTable() : createDarwinTable();
}

/** A process that has already gone gets an identity that matches no process. */
export function identify(pid: number, table: ProcessTable = systemTable()): ProcessIdentity {
  return { pid, startTime: table.get(pid)?.startTime ?? "", boot: table.boot() };
}

/** Whether this very process is alive, and not merely another with its pid. */
export function isAlive(identity: ProcessIdentity | null, table: ProcessTable = systemTable()): boolean {
  return identity?.boot === table.boot() && table.get(identity.pid)?.startTime === identity.startTime;
}

/** Signals a process, or with a negative pid a group. A target that has gone or is not ours to signal is ignored. */
export function signalQuietly(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // A caller that needs the process gone checks the process table afterwards.
  }
}

/** Names the set of processes that this one can see. Each container has its own, and so has each boot. */
export function pidSpace(): string {
  return `${systemTable().boot()} ${statSync("/proc/self/ns/pid", { throwIfNoEntry: false })?.ino ?? ""}`;
}
