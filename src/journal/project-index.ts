import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { sha256 } from "../core/digest.js";
import { codeOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { writeWhole } from "../os/files.js";
import { userStateFolder } from "../os/user-state.js";
import { FOLDER_NAME, findStateFolder, runIdsIn, type Whereabouts } from "./state-folder.js";

// A project in the user's index. The index has one file for each state folder, which holds that folder's path.
// Runs that start at the same time therefore need no lock.

export interface Project {
  /** The folder that holds `.paneward`, or a state folder of another name. */
  project: string;
  stateDir: string;
  /** The project's runs, the latest first. */
  runIds: string[];
}

function indexFolder(env: Environment): string | null {
  const state = userStateFolder(env);
  return state && join(state, "projects");
}

/** The index is only a convenience, so errors from missing, unreadable or read-only files are ignored. */
function ifPossible<T>(work: () => T[]): T[] {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return [];
  }
}

export function rememberProject(stateDir: string, env: Environment): void {
  const folder = indexFolder(env);
  if (folder === null) return;
  ifPossible(() => {
    const path = realpathSync(stateDir);
    const entry = join(folder, sha256(path).slice(0, 16));
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return existsSync(entry) ? [] : [writeWhole(entry, path)];
  });
}

export function projectOf(stateDir: string): string {
  return basename(stateDir) === FOLDER_NAME ? dirname(stateDir) : stateDir;
}

/** The caller's project and those in the user's index, if they still have runs. */
export function knownProjects(where: Whereabouts): Project[] {
  const folder = indexFolder(where.env);
  const entries =
    folder === null ? [] : ifPossible(() => readdirSync(folder).map((name) => join(folder, name)));
  const listed = entries
    .flatMap((entry) => ifPossible(() => [readFileSync(entry, "utf8")]))
    .filter(isAbsolute);
  const found = [findStateFolder(where), ...listed].flatMap((path) => ifPossible(() => [realpathSync(path)]));
  return [...new Set(found)]
    .map((stateDir) => ({
      project: projectOf(stateDir),
      stateDir,
      runIds: ifPossible(() => runIdsIn(stateDir)),
    }))
    .filter(({ runIds }) => runIds.length > 0);
}
