import { libc } from "./libc.js";

const getpgid = libc<[number]>("int getpgid(int pid)");
const setpgid = libc<[number, number]>("int setpgid(int pid, int group)");

/** Moves this process into its parent's process group. Where the system refuses that, it stays in its own. */
export function joinParentsGroup(): void {
  const group = getpgid(process.ppid);
  if (group > 0) setpgid(0, group);
}
