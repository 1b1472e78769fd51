import { usageError } from "../core/errors.js";
import type { RunSetup } from "../core/initial-state.js";
import type { Team } from "../core/team.js";
import { EarlierTasks } from "../effects/earlier-tasks.js";
import { inheritedEnv } from "../effects/worker-env.js";
import { rememberProject } from "../journal/project-index.js";
import { createRunFolder, newRunId, stateFolderFor, type Whereabouts } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import type { Spares } from "../os/spares.js";
import { buildTeam } from "../team/build.js";
import { selectTasks } from "../team/select.js";
import { findTeamFile } from "../team/team-file.js";
import { readUserConfig, withUserRules } from "../team/user-config.js";
import { whereaboutsOf } from "./caller.js";
import { fileRecordOf } from "./changed-file.js";
import { checkOptions, START_OPTIONS } from "./check-options.js";
import { checkDriveOptions } from "./drive.js";
import { requireNoSurvivors } from "./earlier-runs.js";
import type { StartOptions } from "./options.js";
import { Run } from "./run.js";

interface TeamOptions extends Omit<StartOptions, "team" | "file">, Pick<RunSetup, "sharesPreflights"> {
  spares?: Spares | undefined;
  /** The path of the file that the team was read from. */
  teamFile?: string | null;
}

export async function readTeam(options: StartOptions, caller: Whereabouts): Promise<Team> {
  const { team, file, keepOpen, jobProviders = {} } = options;
  const earlierSpec = new EarlierTasks(stateFolderFor(caller)).specOf;
  const where = { ...caller, jobProviders: Object.keys(jobProviders), earlierSpec };
  if (team !== undefined && file !== undefined) {
    throw usageError(
      "bad_option",
      "A run has one team, and both `team` and `file` are given.",
      "Give one of them.",
    );
  }
  if (team !== undefined) return buildTeam(team, { ...where, allowEmpty: keepOpen ?? false });
  return (await import("../team/load.js")).loadTeamFile(file, where);
}

function withOverrides(
  team: Team,
  { surface, concurrency = team.concurrency, only = [] }: StartOptions,
): Team {
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw usageError(
      "bad_option",
      `The concurrency cannot be ${concurrency}.`,
      "Give a whole number from 1 up.",
    );
  }
  const selected = only.length > 0 ? selectTasks(team, only) : team;
  return { ...selected, concurrency, surface: typeof surface === "string" ? surface : team.surface };
}

/** Starts a run of a team that has been checked already. */
export async function startTeam(checked: Team, options: TeamOptions): Promise<Run> {
  const where = whereaboutsOf(options);
  const stateDir = stateFolderFor(where);
  checkDriveOptions(options);
  const chosen = withOverrides(checked, options);
  const earlier = new EarlierTasks(stateDir);
  const team = { ...chosen, tasks: chosen.tasks.map((spec) => earlier.admit(spec, chosen)) };
  if (team.budget || team.tasks.some(({ budget }) => budget))
    await (await import("../agents/enforceable.js")).requireEnforceable(team, where.env);
  if (!options.anyway) requireNoSurvivors(team, stateDir);
  const config = await readUserConfig(where.env);
  const { mode: userMode = null, worktreeDir } = config;
  const reuse = options.reuse ? await import("./reuse.js") : null;
  const reused = options.reuse && reuse?.runToReuse(options.reuse, team, { ...where, stateDir });
  options.signal?.throwIfAborted();
  const runDir = createRunFolder(stateDir, {
    runId: options.runId ?? newRunId(),
    team: { ...(worktreeDir && { worktreeDir }), ...withUserRules(team, config) },
    userMode,
    open: options.keepOpen ?? false,
    sharesPreflights: options.sharesPreflights,
    teamFile: options.teamFile ? fileRecordOf(options.teamFile, checked) : undefined,
    envNames: Object.keys(inheritedEnv(where.env)),
  });
  rememberProject(stateDir, where.env);
  if (reused) reuse?.reuseSuccesses(new RunStore(runDir), reused);
  const run = new Run(runDir, where.env, options.spares);
  const { surface, jobProviders, detached, signal, unattended } = options;
  await run.resume({ surface, jobProviders, detached, signal, unattended });
  return run;
}

/** Starts a run, and settles once its runner takes requests. Bad input is refused before anything starts. */
export async function startRun(options: StartOptions = {}): Promise<Run> {
  checkOptions("startRun", options, START_OPTIONS);
  const where = whereaboutsOf(options);
  const team = await readTeam(options, where);
  const teamFile = options.team ? null : findTeamFile(options.file, where.cwd, where.env).path;
  return startTeam(team, { ...options, teamFile });
}
