import { existsSync, readdirSync, readFileSync } from "node:fs";

// A server that is told to stop hangs its panes up at once, and may then wait seconds for its plugins. The thread
// that holds its tabs ends at once too, and Linux shows that.

/** The id of the server's thread that holds its tabs, or 0 if the system does not show it. */
export function screenThreadOf(pid: number): number {
  const folder = `/proc/${pid}/task`;
  const isScreen = (id: string): boolean => {
    try {
      return readFileSync(`${folder}/${id}/comm`, "utf8") === "screen\n";
    } catch {
      // The thread has just ended.
      return false;
    }
  };
  return Number((existsSync(folder) ? readdirSync(folder) : []).find(isScreen) ?? 0);
}

export function hasThreadEnded(pid: number, thread: number): boolean {
  return thread > 0 && !existsSync(`/proc/${pid}/task/${thread}`);
}
