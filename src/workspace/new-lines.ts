import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The files are read for a summary, so what is past this many bytes in all is left uncounted. */
const MOST_BYTES = 16 * 1024 * 1024;

/** The lines in files that git does not track yet. As in git's own count, a binary file has none. */
export function linesIn(folder: string, files: string[]): number {
  let [lines, room] = [0, MOST_BYTES];
  for (const file of files) {
    const stats = lstatSync(join(folder, file), { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size === 0 || stats.size > room) continue;
    room -= stats.size;
    try {
      const text = readFileSync(join(folder, file), "latin1");
      if (!text.includes("\0")) lines += text.split("\n").length - (text.endsWith("\n") ? 1 : 0);
    } catch {
      // A file that cannot be read still counts as a changed file.
    }
  }
  return lines;
}
