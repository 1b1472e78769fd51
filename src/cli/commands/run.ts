import type { StartOptions } from "../../api/options.js";
import { readTeam, startTeam } from "../../api/start-run.js";
import { restOptimiser } from "../../os/optimiser.js";
import { selectTasks } from "../../team/select.js";
import { findTeamFile } from "../../team/team-file.js";
import { checkoutWarnings } from "../checkout-warnings.js";
import { type ForegroundOptions, followRun } from "../foreground.js";
import { type Invocation, warn } from "../invocation.js";
import { warningLines } from "../render/warnings.js";
import { cancelOnSignals } from "../supervise.js";

const MOST_WARNINGS = 5;

export interface StartFlags extends ForegroundOptions {
  concurrency?: number;
  runId?: string;
  anyway?: boolean;
}

export async function startAndFollow(
  invocation: Invocation<StartFlags>,
  work: Pick<StartOptions, "team" | "file" | "only" | "reuse">,
): Promise<number> {
  const { options, cwd, env, spares } = invocation;
  const { surface, concurrency, runId, stateDir, anyway } = options;
  const cancelled = cancelOnSignals();
  const team = await readTeam(work, { cwd, env, stateDir });
  const { tasks } = work.only?.length ? selectTasks(team, work.only) : team;
  const teamFile = (): string | null => (work.team ? null : findTeamFile(work.file, cwd, env).path);
  const leftOut = await checkoutWarnings(tasks, teamFile, env);
  const choices = {
    only: work.only,
    reuse: work.reuse,
    teamFile: teamFile(),
    surface,
    concurrency,
    runId,
    stateDir,
    anyway,
    unattended: options.unattended,
  };
  const started = await startTeam(team, { ...choices, cwd, env, spares, detached: true });
  for (const line of warningLines([...leftOut, ...started.warnings()], MOST_WARNINGS)) warn(line);
  if (work.reuse && !started.status().tasks.some(({ reusedFrom }) => reusedFrom))
    warn("paneward: there is no unchanged success to reuse, so every task runs.");
  restOptimiser();
  return followRun(started, invocation, cancelled, false);
}

export default function run(
  invocation: Invocation<StartFlags & { only?: string[]; reuse?: string | true }>,
): Promise<number> {
  const [file] = invocation.args;
  const { only, reuse } = invocation.options;
  // In `run --reuse ci.yaml`, the parser takes the file's name for the value of `--reuse`.
  const isFile = file === undefined && typeof reuse === "string" && /\/|\.(ya?ml|json)$/i.test(reuse);
  return startAndFollow(invocation, isFile ? { file: reuse, only, reuse: true } : { file, only, reuse });
}
