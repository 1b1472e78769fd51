import type { Environment, Team } from "../core/team.js";
import { Problems } from "./problems.js";
import { readDocument } from "./reader/document.js";
import { readTeam, type TeamOptions } from "./team.js";
import { findTeamFile } from "./team-file.js";

export interface LoadOptions extends Omit<TeamOptions, "allowEmpty"> {
  /** The folder that a relative path to the team file starts from. */
  cwd: string;
  env: Environment;
}

function load(path: string | undefined, options: LoadOptions & TeamOptions): Team {
  const file = findTeamFile(path, options.cwd, options.env);
  const problems = new Problems(file.label);
  const reading = { problems, baseDir: file.baseDir, env: options.env };
  return readTeam(readDocument(file.path, problems), reading, options);
}

/** Reads a team file: by default team.yaml, team.yml or team.json. Throws a `TeamError` with every problem. */
export function loadTeamFile(path: string | undefined, options: LoadOptions): Team {
  return load(path, options);
}

/** Reads a team file only for its agents, so the file may have no tasks. */
export function loadAgents(path: string | undefined, options: LoadOptions): Team {
  return load(path, { ...options, allowEmpty: true });
}
