import {
  constants,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Git } from "../worktrees.js";

/** Where installers write a project's absolute path: in launchers, and in Python's editable installs. */
const NAMES_ITS_PLACE = /\/\.?bin\/[^/]+$|\.(pth|egg-link)$|\/__editable__[^/]*\.py$/;
const LARGEST_SCRIPT_BYTES = 256 * 1024;

/** Tools put CACHEDIR.TAG in a folder that they can make again. uv also puts it in environments, which are needed. */
const isCache = (folder: string): boolean =>
  existsSync(join(folder, "CACHEDIR.TAG")) && !existsSync(join(folder, "pyvenv.cfg"));

/**
 * Copies a worktree's ignored files, such as installed packages, to another worktree. Links and scripts that name the
 * first worktree's absolute path are changed to name the second. Otherwise a check there would test the wrong code.
 */
export async function borrowIgnored(git: Git, from: string, to: string): Promise<void> {
  const moved = (text: string): string =>
    text.split(from).reduce((whole, rest) => whole + (/^[\w.-]/.test(rest) ? from : to) + rest);
  function filter(source: string, copy: string): boolean {
    const found = lstatSync(source);
    if (found.isDirectory()) return basename(source) !== ".paneward" && !isCache(source);
    if (lstatSync(copy, { throwIfNoEntry: false })) return false;
    if (found.isSymbolicLink()) {
      mkdirSync(dirname(copy), { recursive: true });
      symlinkSync(moved(readlinkSync(source)), copy);
    }
    if (!found.isFile()) return false;
    if (!NAMES_ITS_PLACE.test(source) || found.size > LARGEST_SCRIPT_BYTES) return true;
    const text = readFileSync(source, "utf8");
    if (!text.includes(from) || text.includes("\0")) return true;
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, moved(text), { mode: found.mode });
    return false;
  }
  const listed = await git(
    from,
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
  );
  // Keep the timestamps. Built files are then older than the freshly checked-out sources, and are built again.
  const options = { recursive: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE, filter };
  for (const file of listed.split("\0").filter(Boolean)) cpSync(join(from, file), join(to, file), options);
}
