import type { Environment, TaskSpec, Team } from "../core/team.js";
import { buildTask, buildTeam } from "./build.js";
import { placeOf } from "./mapping.js";
import { TeamError } from "./problems.js";

/** The team for a command that runs a single task: the team from `--team`, or else an empty team. */
export async function baseTeam(
  file: string | undefined,
  where: { cwd: string; env: Environment },
): Promise<Team> {
  return file === undefined
    ? buildTeam({}, { ...where, allowEmpty: true })
    : (await import("./load.js")).loadAgents(file, where);
}

/**
 * Builds a task from a command's flags. Problems name the flag that was typed, not the team file key.
 * `words` gives the names to use for keys that came from arguments.
 */
export function taskFromFlags(
  team: Team,
  id: string,
  keys: object,
  env: Environment,
  words: Record<string, string> = {},
): TaskSpec {
  const given = Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined));
  try {
    return buildTask(team, id, given, {
      env,
      hasTask: () => false,
      taskIds: () => [],
      specOf: () => undefined,
    });
  } catch (error) {
    if (!(error instanceof TeamError)) throw error;
    const flagOf = (_: string, key: string): string =>
      ({ prompt: "The prompt", ...words })[key] ?? `--${key.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
    const inFlags = (text: string): string =>
      text.replace(`${placeOf("tasks", id)}.`, "\0").replace(/\0(\w+)(?:\[\d+\])?/, flagOf);
    throw new TeamError(error.problems.map((problem) => ({ ...problem, message: inFlags(problem.message) })));
  }
}
