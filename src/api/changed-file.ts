import { readFileSync, statSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { sha256 } from "../core/digest.js";
import { PanewardError } from "../core/errors.js";
import type { RunSetup } from "../core/initial-state.js";
import { harmlessLine } from "../core/plain-text.js";
import { quoteCommand } from "../core/quote.js";
import type { Environment, Team } from "../core/team.js";
import { EarlierTasks } from "../effects/earlier-tasks.js";
import { FOLDER_NAME } from "../journal/state-folder.js";
import type { RunStore } from "../journal/store.js";
import type { TeamWarning } from "../team/warnings.js";

function digestsOf(path: string, { tasks }: Team): { text: string; prompts: string } {
  const prompts = new Set(
    tasks.flatMap(({ work, member }) => ("prompt" in work && !member && work.prompt) || []),
  );
  return { text: sha256(readFileSync(path)), prompts: sha256([...prompts].map(sha256).join()) };
}

/** The path and digests of a run's team file. Undefined if the team came through a pipe, which cannot be reread. */
export function fileRecordOf(path: string, team: Team): RunSetup["teamFile"] {
  const isFile = !path.startsWith("/dev/") && statSync(path, { throwIfNoEntry: false })?.isFile();
  return isFile ? { path, ...digestsOf(path, team) } : undefined;
}

/** Returns a warning if the run's team file or a prompt file has changed since the run began. */
export async function changedFile(store: RunStore, env: Environment): Promise<TeamWarning | null> {
  const { runDir, runId, setup } = store;
  const { path = "", text, prompts } = setup.teamFile ?? {};
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return null;
  const { loadTeamFile } = await import("../team/load.js");
  const stateDir = dirname(dirname(runDir));
  const jobProviders = setup.team.tasks.flatMap(({ work }) => (work.kind === "job" ? work.provider : []));
  const earlierSpec = new EarlierTasks(stateDir).specOf;
  let team = setup.team;
  try {
    team = loadTeamFile(path, { cwd: "/", env, jobProviders, earlierSpec });
  } catch (error) {
    // A valid team may fail to load, for example when a task has removed a folder. Only the text of the team file is
    // compared then.
    if (!(error instanceof PanewardError)) throw error;
  }
  const found = digestsOf(path, team);
  if (found.text === text && (team === setup.team || found.prompts === prompts)) return null;
  const isUsual = basename(stateDir) === FOLDER_NAME;
  const file = isUsual ? relative(dirname(stateDir), path) : path;
  const command = quoteCommand([
    "paneward",
    "run",
    file,
    "--reuse",
    runId,
    ...(isUsual ? [] : ["--state-dir", stateDir]),
  ]);
  return {
    code: "file_changed",
    message: harmlessLine(
      `${found.text === text ? "A prompt file of " : ""}${file} has changed since run ${runId} began. A retry runs the tasks as they were then.`,
    ),
    remedy: harmlessLine(`To run the new file, and keep what has succeeded: ${command}`),
  };
}
