import { readdirSync, readFileSync, readlinkSync } from "node:fs";

// The chaos run reads /proc for itself: a fault in paneward's own process table must not hide an orphan.

/** Among a process's flags, from its fork until it starts a program. */
const PF_FORKNOEXEC = 0x40;

function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    // It has gone, or is another user's.
    return "";
  }
}

/** Null for a process that has gone. */
function statusOf(pid) {
  const stat = read(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (stat === "" || fields[0] === "Z") return null;
  const isCopy = (Number(fields[6]) & PF_FORKNOEXEC) !== 0;
  return { pid, startTime: fields[19], parent: Number(fields[1]), isStopped: fields[0] === "T", isCopy };
}

/** The live processes that were started with exactly this `NAME=value` in their environment. */
export function processesWith(variable) {
  const carries = (pid) => `\0${read(pid, "environ")}`.includes(`\0${variable}\0`);
  return (
    readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && carries(name))
      .flatMap((name) => statusOf(Number(name)) ?? [])
      // Asked again, since the pid may have gone to another process before its start time was read.
      .filter(({ pid }) => carries(pid))
      .map((status) => ({ ...status, argv: read(status.pid, "cmdline").split("\0") }))
  );
}

/** The paths of the sockets that a process listens on. None if it goes, or closes a file, while they are read. */
export function socketPathsOf({ pid }) {
  try {
    const open = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
    const sockets = [...read(pid, "net/unix").matchAll(/ (\d+) (\/.*)$/gm)];
    return sockets.filter(([, inode]) => open.includes(`socket:[${inode}]`)).map(([, , path]) => path);
  } catch {
    return [];
  }
}

export const isAlive = ({ pid, startTime }) => statusOf(pid)?.startTime === startTime;

/** Gives whether the process was still the same one, and so got the signal. */
export function signal(target, name) {
  try {
    return isAlive(target) && process.kill(target.pid, name);
  } catch {
    return false;
  }
}

export const kill = (target) => signal(target, "SIGKILL");
