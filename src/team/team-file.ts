import { readdirSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { quoteCommand } from "../core/quote.js";
import { didYouMean } from "../core/suggest.js";
import type { Environment } from "../core/team.js";
import { kindOf, resolvePath } from "./paths.js";
import { TeamError } from "./problems.js";

const TEAM_FILE_NAMES: readonly string[] = ["team.yaml", "team.yml", "team.json"];

export interface TeamFile {
  path: string;
  /** The path as the user would type it, for messages. */
  label: string;
  /** The folder that relative paths in the file start from. */
  baseDir: string;
}

function missing(
  message: string,
  remedy = "Name an existing team file, or write one with: paneward init",
): TeamError {
  return new TeamError([{ file: null, line: null, message, remedy }], "team_file_missing");
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The name of the folder's own team file. `Team.yaml` counts everywhere, because macOS would find it anyway. */
export function teamFileIn(folder: string): string | undefined {
  const isFile = (name: string): boolean => kindOf(join(folder, name)) === "file";
  const isAlike = (name: string): boolean => TEAM_FILE_NAMES.includes(name.toLowerCase()) && isFile(name);
  return TEAM_FILE_NAMES.find(isFile) ?? filesIn(folder).find(isAlike);
}

/** The nearest team file above `folder`. That file is only suggested, never run, since it may be another project's. */
function teamFileAbove(folder: string): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  const name = teamFileIn(parent);
  return name === undefined ? teamFileAbove(parent) : join(parent, name);
}

/** The team file that `typed` names. A folder stands for the team file in it. With no `typed`, the folder is `cwd`. */
export function findTeamFile(typed: string | undefined, cwd: string, env: Environment): TeamFile {
  const path = resolvePath(typed ?? ".", resolve(cwd), env);
  const kind = kindOf(path);
  if (kind === null) {
    const alike = filesIn(dirname(path)).filter((name) => /\.(ya?ml|json)$/i.test(name));
    const guess = didYouMean(basename(path), alike);
    const mayBeTask = typed !== undefined && !/[./]/.test(typed) && teamFileIn(cwd) !== undefined;
    throw missing(
      `There is no team file ${typed ?? path}.${guess}`,
      mayBeTask
        ? `Name a file. To run one task: ${quoteCommand(["paneward", "run", "--only", typed])}`
        : undefined,
    );
  }
  if (kind === "file") {
    // A team that comes through a pipe has no folder of its own.
    const isPiped = /^\/(dev\/(stdin$|fd\/)|proc\/self\/fd\/)/.test(path);
    return { path, label: typed ?? path, baseDir: isPiped ? resolve(cwd) : dirname(path) };
  }
  const name = teamFileIn(path);
  if (name === undefined) {
    const above = typed === undefined ? teamFileAbove(path) : undefined;
    throw missing(
      `There is no team.yaml, team.yml or team.json in ${path}.`,
      above && `Go to the folder of ${relative(path, above)}, or write a team here with: paneward init`,
    );
  }
  return { path: join(path, name), label: join(typed ?? ".", name), baseDir: path };
}
