import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ProcessIdentity } from "../../core/state.js";
import type { Environment } from "../../core/team.js";
import { identify, isAlive, systemTable } from "../../os/identity.js";
import { listenerOf } from "../../os/socket-peer.js";
import { socketRoot } from "./caller.js";
import { zellij } from "./kind.js";
import { checkServerVersion } from "./program.js";
import { hasThreadEnded, screenThreadOf } from "./screen-thread.js";

/** One life of a session. Its name may change, and its pane and tab ids start again with the next life. */
export interface Session {
  /** The name by which the caller knows it. */
  name: string;
  server: ProcessIdentity;
  /** The thread whose end shows that the server is stopping, or 0. */
  screenThread: number;
  /** The folder of its socket. */
  folder: string;
  /** Its socket's, which a renaming keeps. */
  inode: string;
}

/** Whether its server lives and has not begun to stop. */
export function isRunning({ server, screenThread }: Session): boolean {
  return isAlive(server) && !hasThreadEnded(server.pid, screenThread);
}

const entriesOf = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

const inodeOf = (path: string): string | undefined =>
  lstatSync(path, { bigint: true, throwIfNoEntry: false })?.ino.toString();

/** The session's socket, under whatever name it has at this moment. */
export function socketOf({ folder, inode }: Session): string | undefined {
  return entriesOf(folder).find((path) => inodeOf(path) === inode);
}

/** The caller's live servers, each with the name that its session was started under. */
export function serversOf(env: Environment): { pid: number; firstName: string }[] {
  const table = systemTable();
  return table
    .all()
    .filter((info) => zellij.isServer(info, table))
    .flatMap(({ pid }) => {
      const socket = table.argv(pid)[2] ?? "";
      return dirname(dirname(socket)) === socketRoot(env) ? { pid, firstName: basename(socket) } : [];
    });
}

/** Finds the session of that name, or the one that had the name first: a pane keeps its variables for good. */
export async function findSession(name: string, env: Environment, signal: AbortSignal): Promise<Session> {
  const sockets = entriesOf(socketRoot(env))
    .filter((folder) => basename(folder).startsWith("contract_version_"))
    .flatMap(entriesOf);
  const named = sockets.find((path) => basename(path) === name);
  const renamed = named ? undefined : serversOf(env).find(({ firstName }) => firstName === name);
  // An old server's socket is in a folder that is not looked at.
  if (renamed) await checkServerVersion(renamed.pid, env, signal);

  for (const socket of named ? [named] : renamed ? sockets : []) {
    const inode = inodeOf(socket);
    // A killed server leaves its socket behind.
    const pid = await listenerOf(socket, signal).catch(() => null);
    signal.throwIfAborted();
    if (pid === null || !inode || (renamed && pid !== renamed.pid)) continue;
    if (!systemTable().get(pid))
      throw new Error(`The server of the Zellij session ${name} is outside this container or sandbox.`);
    if (named) await checkServerVersion(pid, env, signal);
    return { name, server: identify(pid), screenThread: screenThreadOf(pid), folder: dirname(socket), inode };
  }
  throw new Error(`No Zellij session ${name} is running in ${socketRoot(env)}.`);
}
