import { basename } from "node:path";
import type { ProcessInfo, ProcessTable } from "./table.js";

const ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+(\S+)\s+(\w+ \w+\s+\d+ [\d:]+ \d+) (.*)$/;

/** The process table where there is no /proc, as on macOS. */
export function createPsTable(): ProcessTable {
  // The command line of each process at the last look, followed by its environment.
  const commands = new Map<number, string>();

  function list(flags: string, ...selection: string[]): ProcessInfo[] {
    const columns = ["pid", "ppid", "pgid", "tpgid", "stat", "lstart", "command"].flatMap((name) => [
      "-o",
      `${name}=`,
    ]);
    const { stdout, error, pid } = process
      .getBuiltinModule("node:child_process")
      .spawnSync("/bin/ps", [flags, ...columns, ...selection], {
        encoding: "utf8",
        env: { LC_ALL: "C", TZ: "UTC" },
        maxBuffer: 256 * 1024 * 1024,
        timeout: 20_000,
      });
    if (error) throw error;
    return stdout.split("\n").flatMap((line) => {
      const [, id, parent, group, foreground, state, startTime, command] = ROW.exec(line) ?? [];
      if (startTime === undefined || command === undefined || state?.startsWith("Z") || Number(id) === pid)
        return [];
      commands.set(Number(id), command);
      return {
        pid: Number(id),
        parent: Number(parent),
        session: Number(group),
        foregroundGroup: Number(foreground) > 0 ? Number(foreground) : null,
        startTime,
        name: basename(command.split(" ", 1)[0] ?? ""),
      };
    });
  }

  let boot: string | undefined;
  const get = (pid: number): ProcessInfo | null => list("eww", "-p", String(pid))[0] ?? null;
  return {
    boot() {
      boot ??= get(1)?.startTime ?? "";
      return boot;
    },
    get,
    all() {
      commands.clear();
      return list("axeww");
    },
    since: () => null,
    carries: (pid, text) => commands.get(pid)?.includes(text) ?? false,
    argv: (pid) => commands.get(pid)?.split(" ") ?? [],
  };
}
