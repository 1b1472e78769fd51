import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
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

/** The folder with a run's worktrees, or null if it has none. A copied run's link leads to another run's. */
export function homeOf(runDir: string): string | null {
  const link = worktreesFolder(runDir);
  if (lstatSync(link, { throwIfNoEntry: false })?.isDirectory()) return link;
  return ownerOf(link) === runDir ? realpathSync(link) : null;
}

function makeIn(parent: string, { runDir, nonce }: HomeOrder, origin: string): string {
  const name = [basename(origin).slice(0, 32), basename(runDir), sha256(nonce + runDir).slice(0, 8)].join(
    "-",
  );
  mkdirSync(join(parent, name), { recursive: true, mode: 0o700 });
  const home = realpathSync(join(parent, name));
  if (home.startsWith(`${origin}/`)) writeWhole(join(home, ".gitignore"), "*\n");
  writeWhole(join(home, OWNER_FILE), runDir, { fsync: true });
  return home;
}

/** Makes the folder for a run's worktrees. For a user with no state folder to write in, that is in the run's. */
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
  return realpathSync(link);
}

/** What a run's folder of worktrees holds, beside paneward's own files. */
export function contentsOf(home: string): string[] {
  return readdirSync(home)
    .filter((name) => name !== OWNER_FILE && name !== ".gitignore")
    .map((name) => join(home, name));
}

export function removeIfEmpty(home: string): void {
  if (contentsOf(home).length === 0) rmSync(home, { recursive: true });
}

/** Without this, git takes a worktree that has lost its `.git` for a part of any repository above it. */
export function withCeiling(env: Environment, home: string): Environment {
  return { ...env, GIT_CEILING_DIRECTORIES: [home, env.GIT_CEILING_DIRECTORIES].filter(Boolean).join(":") };
}

export const isInRunFolder = (path: string, runDir: string): boolean =>
  dirname(path) === worktreesFolder(runDir);
