import { readdirSync, readFileSync, readlinkSync, readSync } from "node:fs";
import { codeOf } from "../core/errors.js";
import { withFile } from "./files.js";
import { IS_LINUX } from "./platform.js";
import type { ProcessTable } from "./table.js";
import { foregroundGroupOf, hidesTyping } from "./terminal.js";

// Linux shows a process's ancestors the system call in which each of its threads sleeps.

type Call = "read" | "select" | "poll" | "ppoll" | "epoll";

const CALLS: Record<string, Record<string, Call>> = {
  x64: {
    0: "read",
    19: "read",
    23: "select",
    270: "select",
    7: "poll",
    271: "ppoll",
    232: "epoll",
    281: "epoll",
  },
  arm64: { 63: "read", 65: "read", 72: "select", 73: "ppoll", 22: "epoll" },
};
const POLLIN = 1;
const MOST_WATCHED = 1024;

const read = (path: string): string => readFileSync(path, "latin1");

function memoryOf(pid: number, address: bigint, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  if (address !== 0n) withFile(`/proc/${pid}/mem`, 0, (fd) => readSync(fd, bytes, 0, length, address));
  return bytes;
}

/** The descriptors that a system call is waiting to read from. Empty if the call has a time limit. */
function awaitedBy(pid: number, call: Call | undefined, args: bigint[]): number[] {
  const [first = 0n, second = 0n, third = 0n, fourth = 0n, fifth = 0n] = args;
  const isEndless = (timeoutMs: bigint): boolean => BigInt.asIntN(32, timeoutMs) < 0n;
  const upTo = (count: bigint): number[] => [...Array(Math.min(Number(count), MOST_WATCHED)).keys()];
  if (call === "read") return [Number(first)];
  if (call === "select" && fifth === 0n) {
    const bits = memoryOf(pid, second, Math.ceil(upTo(first).length / 8));
    return upTo(first).filter((fd) => bits.readUInt8(fd >> 3) & (1 << (fd & 7)));
  }
  if ((call === "poll" && isEndless(third)) || (call === "ppoll" && third === 0n)) {
    const entries = memoryOf(pid, first, 8 * upTo(second).length);
    return upTo(second)
      .filter((index) => entries.readInt16LE(8 * index + 4) & POLLIN)
      .map((index) => entries.readInt32LE(8 * index));
  }
  if (call !== "epoll" || !isEndless(fourth)) return [];
  return [...read(`/proc/${pid}/fdinfo/${first}`).matchAll(/^tfd: +(\d+) events: +(\w+)/gm)]
    .filter(([, , events = ""]) => Number.parseInt(events, 16) & POLLIN)
    .map(([, fd]) => Number(fd));
}

const threadsOf = (pid: number): string[] =>
  readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);

function childrenOf(pid: number): number[] {
  try {
    return threadsOf(pid).flatMap((thread) => read(`${thread}/children`).match(/\d+/g)?.map(Number) ?? []);
  } catch {
    return [];
  }
}

function awaitsTerminal(pid: number, path: string): boolean {
  const fileAt = (fd: number | string): string =>
    Number(fd) < 0 ? "" : readlinkSync(`/proc/${pid}/fd/${fd}`);
  const threads = threadsOf(pid).map((thread) => read(`${thread}/syscall`).trim().split(" "));
  const waits = threads.flatMap(([number = "", ...args]) => {
    const call = CALLS[process.arch]?.[number];
    const files = awaitedBy(pid, call, args.map(BigInt)).map(fileAt);
    return files.includes(path) || files.includes("/dev/tty") ? [call] : [];
  });
  if (waits.length === 0) return false;
  if (threads.length === 1 && waits[0] === "read") return true;
  // A server, or a relay such as ssh, listens for keys even while it or another process works. That is not waiting.
  const hasSocket = readdirSync(`/proc/${pid}/fd`).some((fd) => fileAt(fd).startsWith("socket:"));
  return !hasSocket && childrenOf(pid).length === 0 && threads.every(([number]) => number !== "running");
}

/** The name of a program under `leader` that can go on only once a key is pressed on this terminal. */
export function whoAwaitsKeys(
  table: ProcessTable,
  leader: number,
  terminal: { masterFd: number; path: string },
): string | null {
  const group = foregroundGroupOf(terminal.masterFd);
  const asksForPassword = (): boolean => hidesTyping(terminal.masterFd);
  if (!IS_LINUX) return asksForPassword() ? (table.get(group)?.name ?? null) : null;
  const family = new Set([leader]);
  for (const pid of family) for (const child of childrenOf(pid)) family.add(child);
  const awaits = (pid: number): boolean => {
    try {
      return awaitsTerminal(pid, terminal.path);
    } catch (error) {
      // The system hides the system calls of a program such as sudo, so only a password prompt can be detected. Any
      // other error means that the process has changed meanwhile.
      return ["EACCES", "EPERM"].includes(codeOf(error) ?? "") && asksForPassword();
    }
  };
  const members = [...family].flatMap((pid) => table.get(pid) ?? []);
  return members.findLast((member) => member.group === group && awaits(member.pid))?.name ?? null;
}
