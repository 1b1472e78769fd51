import { lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { codeOf, refusal } from "../core/errors.js";

export const SOCKET_FOLDER_PREFIX = "paneward-";

export const brokerSocket = (folder: string): string => join(folder, "broker.sock");
export const keeperSocket = (folder: string): string => join(folder, "keeper.sock");

/**
 * Whether the folder exists.
 * Throws if it exists and is not private to this user, since its sockets could then be anyone's.
 */
export function checkSocketFolder(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats) return false;
  if (stats.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0) return true;
  const message = `The run's socket folder, ${folder}, is not a folder of yours that is closed to others.`;
  throw refusal(
    "unsafe_socket_folder",
    message,
    "Run this as the user who started the run, or remove the folder.",
  );
}

export function makeSocketFolder(folder: string): void {
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    checkSocketFolder(folder);
  }
}
