import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync } from "node:fs";
import type { ProcessInfo, ProcessTable } from "./table.js";

/** Beyond this many new pids, listing /proc is as cheap as trying each. */
const FEW_PIDS = 96;

function readWhole(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch {
    // The process has gone, or is another user's.
    return Buffer.alloc(0);
  }
}

export function createProcfsTable(): ProcessTable {
  const buffer = Buffer.allocUnsafe(1024);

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
    // Asking first is ten times cheaper than the exception for a pid that is not there.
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
      session: Number(fields[3]),
      foregroundGroup: Number(fields[5]) > 0 ? Number(fields[5]) : null,
      startTime: fields[19] ?? "",
      name: stat.slice(stat.indexOf("(") + 1, nameEnd),
    };
  }

  const boot = readShort("/proc/sys/kernel/random/boot_id").trim();
  const lastPid = (): number => Number(readShort("/proc/loadavg").split(" ")[4]);
  return {
    boot: () => boot,
    get,
    all: () => readdirSync("/proc").flatMap((name) => (/^\d/.test(name) ? (get(Number(name)) ?? []) : [])),
    since(first) {
      const found: ProcessInfo[] = [];
      let last = lastPid();
      for (let pid = first; pid <= last; pid++) {
        if (last - first > FEW_PIDS) return null;
        const info = get(pid);
        if (info) found.push(info);
        // A process may fork and exit while we look, so look until no new pid has been given out.
        if (pid === last) last = lastPid();
      }
      return last >= first ? found : null;
    },
    carries: (pid, text) => readWhole(`/proc/${pid}/environ`).includes(text),
    argv: (pid) => readWhole(`/proc/${pid}/cmdline`).toString().split("\0").slice(0, -1),
  };
}
