import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { FileEdit } from "../core/rules/acts.js";

/** Where a call is made. */
export interface Place {
  /** The folder that relative paths in the call start from. */
  cwd: string;
  /** The folder that relative globs in rules start from. */
  taskFolder: string;
  home: string | undefined;
  /** The names of files and folders that can make a program run, or change what is allowed. */
  guarded: ReadonlySet<string>;
}

const MOST_LINKS = 40;

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Follows the symbolic links in an absolute path, whose last parts need not exist. Null for a loop of links. */
function followed(path: string): string | null {
  const left = path.split("/").reverse();
  let [reached, links] = ["/", 0];
  for (let name = left.pop(); name !== undefined; name = left.pop()) {
    const next = join(reached, name);
    if (!isLink(next)) reached = existsSync(next) ? realpathSync.native(next) : next;
    else if (++links > MOST_LINKS) return null;
    else {
      const target = readlinkSync(next);
      if (isAbsolute(target)) reached = "/";
      left.push(...target.split("/").reverse());
    }
  }
  return reached;
}

function within(folder: string, path: string): string[] {
  const inner = relative(folder, path);
  if (/^\.\.(\/|$)/.test(inner)) return [];
  return [inner.startsWith("~") ? `./${inner}` : inner];
}

/** The folders above `folder`, up to the top of its repository. Empty if the folder is in no repository. */
function foldersAbove(folder: string): string[] {
  const above: string[] = [];
  for (let at = folder; !existsSync(join(at, ".git")); at = dirname(at)) {
    if (at === dirname(at)) return [];
    above.push(dirname(at));
  }
  return above;
}

export function absolutePath(file: string, { cwd, home }: Pick<Place, "cwd" | "home">): string {
  if (home && /^~(\/|$)/.test(file)) return home + file.slice(1);
  // `join` would drop `link/..`, which may lead anywhere.
  return isAbsolute(file) ? file : `${cwd}/${file}`;
}

/** A write to a file, as rules see it. */
export function editOf(file: string, place: Place): FileEdit | null {
  const written = absolutePath(file, place);
  const real = followed(written);
  // Paths under /proc, /dev/fd and /dev/std* lead to a different file for each process.
  if (real === null || /^\/(proc|dev\/(fd|std))/.test(resolve(written))) return null;
  const folder = followed(place.taskFolder) ?? place.taskFolder;
  const home = place.home && followed(place.home);
  const pathsTo = (path: string): string[] => [
    ...within(folder, path),
    ...(home ? within(home, path).map((inner) => `~/${inner}`) : []),
    path,
  ];
  const paths = pathsTo(real);
  const aliases = [real, resolve(written)].flatMap((path) => [
    ...pathsTo(path),
    ...[place.taskFolder, ...foldersAbove(folder)].flatMap((base) => within(base, path)),
    // This alias lets a glob that starts with `**` match a file outside the task's folder too.
    ...(within(folder, path).length === 0 ? [`\0${path}`] : []),
  ]);
  return {
    paths,
    aliases: [...new Set(aliases)].filter((alias) => !paths.includes(alias)),
    guarded: (paths[0] ?? "").split("/").filter((name) => place.guarded.has(name.toLowerCase())),
  };
}
