import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.js";
import { type Change, SUBMODULE } from "./landing/changes.js";
import type { Git } from "./worktrees.js";

const isCheckedOut = (folder: string): boolean => existsSync(join(folder, ".git"));

async function submodulesOf(git: Git, folder: string): Promise<{ name: string; path: string }[]> {
  if (!existsSync(join(folder, ".gitmodules"))) return [];
  const query = ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"];
  // With no match, git fails.
  const listed = await git(folder, ...query).catch(() => "");
  return [...listed.matchAll(/submodule\.([^\n]*)\.path\n([^\0]*)/g)].map(([, name = "", path = ""]) => ({
    name,
    path,
  }));
}

/**
 * Checks out a folder's submodules. Each is cloned from its checkout in `source`, if there is one.
 * That needs no network, and brings along unpushed commits.
 */
export async function checkOutSubmodules(git: Git, folder: string, source: string): Promise<void> {
  for (const { name, path } of await submodulesOf(git, folder)) {
    const [own, theirs] = [join(folder, path), join(source, path)];
    const update = ["--literal-pathspecs", "submodule", "--quiet", "update"];
    if (!isCheckedOut(theirs)) {
      await git(folder, ...update, "--init", "--recursive", "--", path);
      continue;
    }
    const settings = [
      `submodule.${name}.url=${theirs}`,
      `submodule.${name}.active=true`,
      "protocol.file.allow=always",
    ];
    await git(folder, ...settings.flatMap((setting) => ["-c", setting]), ...update, "--", path);
    if (!isCheckedOut(own)) continue;
    const url = await git(theirs, "config", "--default", theirs, "remote.origin.url");
    await git(own, "config", "remote.origin.url", url);
    await checkOutSubmodules(git, own, theirs);
  }
}

/**
 * Names a submodule whose commits would be lost with the worktree.
 * A worktree's submodules are repositories of their own, and are removed with it.
 */
export async function submoduleWithWork(git: Git, folder: string, origin: string): Promise<string | null> {
  const links = (await git(folder, "ls-files", "-z", "--stage")).split("\0");
  for (const path of links
    .filter((entry) => entry.startsWith("160000 "))
    .map((entry) => entry.slice(entry.indexOf("\t") + 1))) {
    const [own, theirs] = [join(folder, path), join(origin, path)];
    if (!isCheckedOut(own)) continue;
    const commits = (await git(own, "rev-list", "--all", "--not", "--remotes", "--tags"))
      .split("\n")
      .filter(Boolean);
    const isSafe = (): Promise<boolean> =>
      git(theirs, "rev-list", "--no-walk", ...commits, "--").then(
        () => true,
        () => false,
      );
    if (commits.length > 0 && !(await isSafe())) return path;
    const inner = await submoduleWithWork(git, own, theirs);
    if (inner) return join(path, inner);
  }
  return null;
}

/**
 * Moves a folder's submodules to the commits in `changes`, which may exist only in the worktree `source`.
 * A submodule that the user has moved stays where it is. Gives warnings.
 */
export async function followSubmodules(
  git: Git,
  folder: string,
  changes: Change[],
  source: string,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const { path, oldId, id } of changes.filter(({ mode }) => mode === SUBMODULE)) {
    const [own, theirs] = [join(folder, path), join(source, path)];
    try {
      if (!isCheckedOut(own)) continue;
      if (isCheckedOut(theirs))
        await git(own, "-c", "protocol.file.allow=always", "fetch", "--quiet", "--no-tags", theirs, id);
      if ((await git(own, "rev-parse", "HEAD")) === oldId)
        await git(own, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", id);
    } catch (error) {
      warnings.push(`The submodule ${path} could not follow: ${messageOf(error)}`);
    }
  }
  return warnings;
}
