import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";

export interface ProcessRow {
  pid: number;
  parent: number;
  name: string;
  /** The controlling terminal, in a form that is only good for comparing. */
  terminal: string | null;
}

function readProc(pid: number): ProcessRow[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The name may itself hold spaces and brackets.
    const nameEnd = stat.lastIndexOf(")");
    const [state, parent, , , terminal = "0"] = stat.slice(nameEnd + 2).split(" ");
    const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
    const row = { pid, parent: Number(parent), name, terminal: terminal === "0" ? null : terminal };
    return state === "Z" || state === "X" ? [] : [row];
  } catch {
    return [];
  }
}

/** Reads the columns pid, ppid, stat, tty and comm. */
export function parsePs(output: string): ProcessRow[] {
  return [...output.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(\S+) +(.*)$/gm)].map(
    ([, pid, parent, terminal = "?", command = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      name: basename(command),
      terminal: terminal.startsWith("?") ? null : terminal,
    }),
  );
}

/** Every live process, without zombies; none if the system will not say. */
export function listProcesses(): ProcessRow[] {
  try {
    if (process.platform === "linux")
      return readdirSync("/proc").map(Number).filter(Boolean).flatMap(readProc);
    const columns = ["pid=", "ppid=", "stat=", "tty=", "comm="].flatMap((column) => ["-o", column]);
    return parsePs(execFileSync("/bin/ps", ["-A", ...columns], { encoding: "utf8", timeout: 2000 }));
  } catch {
    return [];
  }
}

export function isRunning(pid: number): boolean {
  // In a container nothing may reap an orphan, and a zombie still takes signals.
  if (process.platform === "linux") return readProc(pid).length > 0;
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The last word of a live process's argv, where the system tells it without starting a program. */
export function lastArgument(pid: number): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").at(-2);
  } catch {
    return undefined;
  }
}
