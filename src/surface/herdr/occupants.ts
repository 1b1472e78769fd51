import { basename } from "node:path";
import { call, tolerate } from "./client.js";

/** Stays well inside the smallest listen queue, which is 128 on macOS. */
const CALLS_AT_ONCE = 32;

/** A pane's first process. */
export interface Occupant {
  /** The pane's present id, which may differ from the id that was asked about. */
  paneId: string;
  pid: number;
  /** Null while the process is inside `exec` or has put a job in the foreground, and once it has exited. */
  argv: string[] | null;
}

/** Whether the process is a view, of this run or any other. */
export function isView({ argv }: Occupant): boolean {
  return argv?.some((word) => basename(word) === "view.cjs") ?? false;
}

export async function occupantOf(
  socket: string,
  paneId: string,
  signal: AbortSignal,
): Promise<Occupant | null> {
  const reply = await call(socket, "pane.process_info", { pane_id: paneId }, signal).catch(
    tolerate("pane_not_found"),
  );
  const info = reply?.process_info;
  if (!info?.shell_pid) return null;
  const argv = info.foreground_processes?.find(({ pid }) => pid === info.shell_pid)?.argv;
  return { paneId: info.pane_id, pid: info.shell_pid, argv: argv?.length ? argv : null };
}

/** The occupants of the server's first `limit` panes. */
export async function listOccupants(
  socket: string,
  signal: AbortSignal,
  limit: number = Number.POSITIVE_INFINITY,
): Promise<Occupant[]> {
  const panes = (await call(socket, "pane.list", {}, signal)).panes.slice(0, limit);
  const occupants: (Occupant | null)[] = [];
  for (let start = 0; start < panes.length; start += CALLS_AT_ONCE) {
    const batch = panes.slice(start, start + CALLS_AT_ONCE);
    occupants.push(...(await Promise.all(batch.map(({ pane_id }) => occupantOf(socket, pane_id, signal)))));
  }
  return occupants.filter((occupant) => occupant !== null);
}
