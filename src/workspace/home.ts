import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { sha256 } from "../core/digest.js";
import { messageOf, refusal } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { OWNER_FILE, ownerOf, worktreesFolder } from "../journal/worktree-home.js";
import { writeWhole } from "../os/files.js";
import { userStateFolder } from "../os/user-state.js";

export interface HomeOrder {
  runDir: string;
  nonce: string;
  worktreeDir: string | null;
}

/**
 * The run's `worktrees` link leads to a folder of links, one for each worktree. The worktrees themselves lie in a
 * folder with the same name plus this ending. The reason is Vitest, whose search follows links. It takes a link for a
 * loop if the link's target begins like the previous link's target. So it stops at these links, and does not find each
 * test again in every worktree.
 */
const ENDING = ".trees";

const linksOf = (home: string): string | null =>
  home.endsWith(ENDING) ? home.slice(0, -ENDING.length) : null;

/**
 * The folder with a run's worktrees, or null if it has none. A copied run has none: its link leads to the original's.
 */
export function homeOf(runDir: string): string | null {
  const link = worktreesFolder(runDir);
  if (lstatSync(link, { throwIfNoEntry: false })?.isDirectory()) return link;
  if (!lstatSync(link, { throwIfNoEntry: false })) return null;
  const target = resolve(runDir, readlinkSync(link));
  const home = [target + ENDING, target].find((folder) => ownerOf(folder) === runDir);
  return home ? realpathSync(home) : null;
}

function makeIn(parent: string, { runDir, nonce }: HomeOrder, origin: string): string {
  const name = [basename(origin).slice(0, 32), basename(runDir), sha256(nonce + runDir).slice(0, 8)].join(
    "-",
  );
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const links = join(realpathSync(parent), name);
  for (const folder of [links, links + ENDING]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (folder.startsWith(`${origin}/`)) writeWhole(join(folder, ".gitignore"), "*\n");
  }
  writeWhole(join(links + ENDING, OWNER_FILE), runDir, { fsync: true });
  return links;
}

/** Makes the link to a worktree if the worktree exists, and otherwise removes the link. */
export function relink(path: string): void {
  const links = linksOf(dirname(path));
  if (!links) return;
  rmSync(join(links, basename(path)), { force: true });
  if (!existsSync(path)) return;
  mkdirSync(links, { recursive: true, mode: 0o700 });
  symlinkSync(path, join(links, basename(path)));
}

/** Makes the folder for a run's worktrees. If the user has no writable state folder, it goes in the run's folder. */
export function makeHome(order: HomeOrder, origin: string, env: Environment): string {
  const { runDir, worktreeDir } = order;
  const known = homeOf(runDir);
  if (known) return known;
  const link = worktreesFolder(runDir);
  rmSync(link, { force: true });
  const state = userStateFolder(env);
  const parent = worktreeDir ?? (state && join(state, "worktrees"));
  try {
    if (parent) symlinkSync(makeIn(parent, order, origin), link);
  } catch (error) {
    const message = `Worktrees cannot be made in ${parent}: ${messageOf(error)}.`;
    if (worktreeDir)
      throw refusal("worktree_failed", message, "Grant access there, or choose another worktreeDir.");
  }
  if (!existsSync(link)) mkdirSync(link);
  return homeOf(runDir) ?? link;
}

/** What a run's folder of worktrees holds, beside paneward's own files. */
export function contentsOf(home: string): string[] {
  return readdirSync(home)
    .filter((name) => name !== OWNER_FILE && name !== ".gitignore")
    .map((name) => join(home, name));
}

export function removeIfEmpty(home: string, runDir: string): void {
  if (contentsOf(home).length > 0) return;
  // A link that leads nowhere breaks tools that search the checkout, such as Node 20's test runner.
  rmSync(worktreesFolder(runDir), { recursive: true, force: true });
  for (const folder of [linksOf(home), home]) if (folder) rmSync(folder, { recursive: true, force: true });
}

/**
 * Stops git's search for a repository at `home`.
 * Otherwise git takes a worktree that has lost its `.git` for a part of any repository above it.
 */
export function withCeiling(env: Environment, home: string): Environment {
  return { ...env, GIT_CEILING_DIRECTORIES: [home, env.GIT_CEILING_DIRECTORIES].filter(Boolean).join(":") };
}

export const isInRunFolder = (path: string, runDir: string): boolean =>
  dirname(path) === worktreesFolder(runDir);
