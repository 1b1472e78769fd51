import { libc } from "./libc.js";
import { once } from "./once.js";
import { type ProcessInfo, type ProcessTable, wordsOf } from "./table.js";

// macOS's process table, read from the kernel. macOS's `ps` is setuid, so agents' sandboxes refuse to start it.

const [CTL_KERN, KERN_PROC, KERN_PROC_ALL, KERN_PROC_PID, KERN_PROCARGS2] = [1, 14, 0, 1, 49];
const ZOMBIE = 5;
/** The size of `struct kinfo_proc`, and where its fields are, on both of Apple's 64-bit processors. */
const ROW = {
  bytes: 648,
  startSeconds: 0,
  state: 36,
  pid: 40,
  name: 243,
  parent: 560,
  group: 564,
  foreground: 576,
};
const NAME_BYTES = 17;

export interface DarwinCalls {
  /** The kernel's answer, which is empty if it gives none. */
  sysctl(name: number[]): Buffer;
  getsid(pid: number): number;
}

const sysctl = libc<[Int32Array, number, Buffer | null, BigUint64Array, null, number]>(
  "int sysctl(void *name, unsigned int count, void *answer, void *size, void *setting, size_t settingSize)",
);

const KERNEL: DarwinCalls = {
  sysctl(name) {
    const size = new BigUint64Array(1);
    const ask = (answer: Buffer | null): boolean =>
      sysctl(Int32Array.from(name), name.length, answer, size, null, 0) === 0;
    if (!ask(null)) return Buffer.alloc(0);
    // The buffer has room to spare, since processes may start between the two calls.
    const answer = Buffer.alloc(Number(size[0]) + 256 * ROW.bytes);
    size[0] = BigInt(answer.length);
    return answer.subarray(0, ask(answer) ? Number(size[0]) : 0);
  },
  getsid: libc<[number]>("int getsid(int pid)"),
};

/** A start time in the format of `ps`, which stored runs use to name processes: "Sat Jan  3 09:05:00 2026", in UTC. */
function startTimeOf(seconds: bigint): string {
  const [weekday = "", day, month, year, time] = new Date(Number(seconds) * 1000).toUTCString().split(" ");
  return `${weekday.slice(0, 3)} ${month} ${String(Number(day)).padStart(2)} ${time} ${year}`;
}

/** The answer holds a count, the program's path, NULs, that many arguments, and then the environment. */
function commandLineIn(answer: Buffer): Buffer {
  if (answer.length < 4) return Buffer.alloc(0);
  let start = answer.indexOf(0, 4);
  while (answer[start] === 0) start++;
  let end = start;
  for (let left = answer.readInt32LE(); left > 0; left--) end = answer.indexOf(0, end) + 1 || answer.length;
  return answer.subarray(start, end);
}

export function createDarwinTable(calls: DarwinCalls = KERNEL): ProcessTable {
  function list(...selection: number[]): ProcessInfo[] {
    const rows = calls.sysctl([CTL_KERN, KERN_PROC, ...selection]);
    const found: ProcessInfo[] = [];
    for (let at = 0; at + ROW.bytes <= rows.length; at += ROW.bytes) {
      const [pid, foreground] = [rows.readInt32LE(at + ROW.pid), rows.readInt32LE(at + ROW.foreground)];
      if (pid === 0 || rows[at + ROW.state] === ZOMBIE) continue;
      found.push({
        pid,
        parent: rows.readInt32LE(at + ROW.parent),
        group: rows.readInt32LE(at + ROW.group),
        session: calls.getsid(pid),
        foregroundGroup: foreground > 0 ? foreground : null,
        startTime: startTimeOf(rows.readBigInt64LE(at + ROW.startSeconds)),
        name: rows.toString("utf8", at + ROW.name, at + ROW.name + NAME_BYTES).split("\0")[0] ?? "",
      });
    }
    return found;
  }

  const get = (pid: number): ProcessInfo | null => list(KERN_PROC_PID, pid)[0] ?? null;
  const argumentsOf = (pid: number): Buffer => calls.sysctl([CTL_KERN, KERN_PROCARGS2, pid]);
  return {
    boot: once(() => get(1)?.startTime ?? ""),
    get,
    all: () => list(KERN_PROC_ALL),
    visit(_firstPid, see) {
      list(KERN_PROC_ALL).forEach(see);
      return false;
    },
    carries: (pid, text) => argumentsOf(pid).includes(text),
    lockLimit: () => null,
    commandLine: (pid) => commandLineIn(argumentsOf(pid)),
    argv: (pid) => wordsOf(commandLineIn(argumentsOf(pid))),
  };
}
