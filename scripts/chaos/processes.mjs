import { readdirSync, readFileSync } from "node:fs";

// The chaos run reads /proc for itself: a fault in paneward's own process table must not hide an orphan.

function read(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    // It has gone, or is another user's.
    return "";
  }
}

/** Null for a process that has gone. */
function startTimeOf(pid) {
  const stat = read(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return stat === "" || fields[0] === "Z" ? null : fields[19];
}

/** The live processes that were started with exactly this `NAME=value` in their environment. */
export function processesWith(variable) {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((name) => ({ pid: Number(name), startTime: startTimeOf(name) }))
    .filter(({ pid, startTime }) => startTime && read(pid, "environ").split("\0").includes(variable))
    .map((identity) => ({ ...identity, argv: read(identity.pid, "cmdline").split("\0") }));
}

/** Gives whether the process was still the same one, and so was killed. */
export function kill({ pid, startTime }) {
  try {
    return startTimeOf(pid) === startTime && process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}
