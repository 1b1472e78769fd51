import { resolve } from "node:path";
import { idsClash } from "../core/id-clash.js";
import type { Environment, TaskSpec, Team } from "../core/team.js";
import { agentNames } from "./agents.js";
import type { KnownTasks, Scope } from "./draft.js";
import { Files } from "./files.js";
import { readLinks } from "./links.js";
import { placeOf } from "./mapping.js";
import { Problems } from "./problems.js";
import { quoted } from "./reader/reporter.js";
import { fromObject } from "./reader/value.js";
import { finishTask } from "./task.js";
import { describeClash, faultOfTaskId } from "./task-id.js";
import { type TaskKeys, task, taskDefaults } from "./task-keys.js";
import { knownProviders, readTeam, type TeamOptions } from "./team.js";

export interface BuildTeamOptions extends TeamOptions {
  /** The folder that relative paths start from. */
  cwd: string;
  env: Environment;
}

export interface BuildTaskOptions extends KnownTasks, Omit<TeamOptions, "allowEmpty"> {
  env: Environment;
}

const NO_KEYS: TaskKeys = { values: {}, entries: {}, hasUnknownKey: true };

/** Checks a team that is given as an object. Throws a `TeamError` with every problem. */
export function buildTeam(input: unknown, options: BuildTeamOptions): Team {
  const problems = new Problems(null);
  const reading = { problems, baseDir: resolve(options.cwd), env: options.env };
  return readTeam(fromObject(input, problems), reading, options);
}

function checkNewId(id: string, options: BuildTaskOptions, problems: Problems): void {
  const found = faultOfTaskId(id);
  if (found) problems.stop(null, `${quoted(id)} ${found.fault}.`, found.remedy);
  if (options.hasTask(id))
    problems.stop(null, `There is already a task ${quoted(id)}.`, "Choose another id.");
  for (const other of options.taskIds()) {
    if (idsClash(id, other)) {
      problems.stop(null, describeClash(id, other), "Choose another id.");
    }
  }
}

/** Checks a task that joins a live run, and gives it the team's defaults. Throws a `TeamError`. */
export function buildTask(team: Team, id: string, input: unknown, options: BuildTaskOptions): TaskSpec {
  const problems = new Problems(null);
  checkNewId(id, options, problems);
  const reading = { problems, baseDir: team.baseDir, env: options.env };
  const { hasTask, taskIds, specOf, earlierSpec } = options;
  const scope: Scope = {
    problems,
    files: new Files(problems, { regularOnly: true }),
    baseDir: team.baseDir,
    defaults: taskDefaults.read(fromObject(team.taskDefaults, problems), "defaults", reading) ?? NO_KEYS,
    ...agentNames(team.agents),
    jobProviders: knownProviders(team.jobProviders, options),
    hasTask,
    taskIds,
    specOf,
    earlierSpec,
  };
  const keys = task.read(fromObject(input, problems), placeOf("tasks", id), reading) ?? NO_KEYS;
  const draft = { id, line: null, ...keys };
  const spec = finishTask(draft, readLinks(draft, scope), scope);
  problems.throwIfAny();
  return (
    spec ?? problems.stop(null, `${placeOf("tasks", id)} has nothing to do.`, "Give it run, or a prompt.")
  );
}
