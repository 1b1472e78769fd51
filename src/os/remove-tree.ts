import { chmodSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

/**
 * Makes a tree's folders writable, without following links. Nothing can be removed from a read-only folder, such as
 * those of Go's module cache.
 */
export function unlockFolders(path: string): void {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory()) return;
  if ((found.mode & 0o700) !== 0o700) chmodSync(path, found.mode | 0o700);
  for (const entry of readdirSync(path, { withFileTypes: true }))
    if (entry.isDirectory()) unlockFolders(join(path, entry.name));
}

export function removeTree(path: string): void {
  unlockFolders(path);
  rmSync(path, { recursive: true, force: true });
}
