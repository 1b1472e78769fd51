import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import { type ProcessInfo, type ProcessTable, wordsOf } from "./table.js";

/** Beyond this many new pids, listing /proc is as cheap as trying each. */
const FEW_PIDS = 96;
/** A fork has its pid a moment before /proc lists it, so this many of the latest pids are looked at twice. */
const PIDS_IN_MID_FORK = 32;
/** A scan of /proc stops following new pids once this many have been given out during it. */
const MOST_PIDS_CHASED = 4096;

function readWhole(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch {
    // The process has gone, or is another user's.
    return Buffer.alloc(0);
  }
}

export function createProcfsTable(): ProcessTable {
  const buffer = Buffer.allocUnsafe(2048);

  function readShort(path: string): string {
    let fd: number | undefined;
    try {
      fd = openSync(path, "r");
      return buffer.toString("latin1", 0, readSync(fd, buffer, 0, buffer.length, 0));
    } catch {
      return "";
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }

  function get(pid: number): ProcessInfo | null {
    // Checking first is ten times cheaper than catching the exception for a pid that is not there.
    const stat = existsSync(`/proc/${pid}`) ? readShort(`/proc/${pid}/stat`) : "";
    // The name may hold spaces and brackets, so the fields are counted from the last bracket.
    const nameEnd = stat.lastIndexOf(")");
    const fields = stat.slice(nameEnd + 2).split(" ");
    const isThread = fields[35] === "-1";
    // A process whose first thread has exited reads as a zombie while its other threads work on.
    const dead = (fields[0] === "Z" || fields[0] === "X") && Number(fields[17]) <= 1;
    if (nameEnd === -1 || dead || isThread) return null;
    return {
      pid,
      parent: Number(fields[1]),
      group: Number(fields[2]),
      session: Number(fields[3]),
      foregroundGroup: Number(fields[5]) > 0 ? Number(fields[5]) : null,
      startTime: fields[19] ?? "",
      name: stat.slice(stat.indexOf("(") + 1, nameEnd),
    };
  }

  const boot = readShort("/proc/sys/kernel/random/boot_id").trim();
  const lastPid = (): number => Number(readShort("/proc/loadavg").split(" ")[4]);
  const pids = (): number[] =>
    readdirSync("/proc")
      .filter((name) => /^\d/.test(name))
      .map(Number);
  const commandLine = (pid: number): Buffer => readWhole(`/proc/${pid}/cmdline`);

  function visit(firstPid: number | null, see: (info: ProcessInfo) => void): boolean {
    const look = (pid: number): void => {
      const info = get(pid);
      if (info) see(info);
    };
    const before = lastPid();
    const isRecent = firstPid !== null && firstPid <= before && before - firstPid <= FEW_PIDS;
    if (!isRecent) pids().forEach(look);
    // A process that forks and exits while we look leaves a child with a later pid. So the look goes on until
    // no new pid has been given out.
    let next = isRecent ? firstPid : Math.max(1, before - PIDS_IN_MID_FORK);
    for (let last = before; last >= next; last = lastPid()) {
      if (last - before > MOST_PIDS_CHASED) return false;
      while (next <= last) look(next++);
    }
    // The scan is unproven if pids have wrapped round to the lowest, or if a sandbox does not report the latest pid.
    return before > 0 && lastPid() >= next - 1;
  }

  return {
    boot: () => boot,
    get,
    all: () => pids().flatMap((pid) => get(pid) ?? []),
    visit,
    carries: (pid, text) => readWhole(`/proc/${pid}/environ`).includes(text),
    lockLimit(pid) {
      const limit = /^Max file locks +(\d+)/m.exec(readShort(`/proc/${pid}/limits`))?.[1];
      return limit === undefined ? null : BigInt(limit);
    },
    commandLine,
    argv: (pid) => wordsOf(commandLine(pid)),
  };
}
