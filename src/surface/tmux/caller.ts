import type { Environment } from "../../core/team.js";

export interface TmuxCaller {
  socket: string;
  serverPid: string;
  session: string;
}

/** Reads TMUX, which is "SOCKET,PID,SESSION". The socket's path may hold commas. */
export function tmuxCallerOf(env: Environment): TmuxCaller | null {
  const [, socket, serverPid = "", session] = /^(.+),(\d+),(-?\d+)$/s.exec(env.TMUX ?? "") ?? [];
  return socket ? { socket, serverPid, session: `$${session}` } : null;
}
