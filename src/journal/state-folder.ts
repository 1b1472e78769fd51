import { randomBytes } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, messageOf, PanewardError, usageError } from "../core/errors.js";
import { runEvent } from "../core/events/draft.js";
import type { RunSetup } from "../core/initial-state.js";
import { commandFor } from "../core/quote.js";
import type { Environment } from "../core/team.js";
import { writeWhole } from "../os/files.js";
import { appendEvents } from "./append.js";
import { FORMAT, setupFile } from "./layout.js";
import { ownerOf } from "./worktree-home.js";

export const FOLDER_NAME = ".paneward";

/** A run's id goes into paths, window names and branch names. */
const RUN_ID = /^[A-Za-z0-9][\w.-]{0,63}$/;

export interface Whereabouts {
  cwd: string;
  env: Environment;
  stateDir?: string | undefined;
}

function chosenFolder({ cwd, env, stateDir }: Whereabouts): string | null {
  const chosen = stateDir || env.PANEWARD_STATE_DIR;
  return chosen ? resolve(cwd, chosen) : null;
}

/** Where a new run goes. */
export function stateFolderFor(where: Whereabouts): string {
  return chosenFolder(where) ?? resolve(where.cwd, FOLDER_NAME);
}

/**
 * Where earlier runs are. A chosen folder comes first. Otherwise the search goes upward from `cwd`, to the nearest
 * `.paneward` or to a worktree, which stands for the state folder of its run.
 */
export function findStateFolder(where: Whereabouts): string {
  const chosen = chosenFolder(where);
  for (let folder = resolve(where.cwd); !chosen; folder = dirname(folder)) {
    if (existsSync(join(folder, FOLDER_NAME, "runs"))) return join(folder, FOLDER_NAME);
    const runDir = ownerOf(folder);
    if (runDir) return dirname(dirname(runDir));
    if (folder === dirname(folder)) break;
  }
  return stateFolderFor(where);
}

export const runFolder = (stateDir: string, runId: string): string => join(stateDir, "runs", runId);

/** The ids of the runs in a state folder, the latest first. */
export function runIdsIn(stateDir: string): string[] {
  const names = existsSync(join(stateDir, "runs"))
    ? readdirSync(join(stateDir, "runs"), { withFileTypes: true })
    : [];
  return names
    .filter((entry) => RUN_ID.test(entry.name) && !entry.isFile())
    .map(({ name }) => ({
      name,
      atMs: statSync(setupFile(runFolder(stateDir, name)), { throwIfNoEntry: false })?.mtimeMs,
    }))
    .filter(({ atMs }) => atMs !== undefined)
    .sort((a, b) => Number(b.atMs) - Number(a.atMs))
    .map(({ name }) => name);
}

export function newRunId(): string {
  const time = new Date().toISOString().replace(/[-:]/g, "").replace("T", "-").slice(0, 15);
  return `${time}-${randomBytes(2).toString("hex")}`;
}

export function checkRunId(runId: string): void {
  if (RUN_ID.test(runId)) return;
  const remedy = 'Use up to 64 letters, digits, ".", "_" and "-", starting with a letter or a digit.';
  throw usageError("bad_run_id", `${JSON.stringify(runId)} cannot be a run's id.`, remedy);
}

/** Makes a run's folder, whole or not at all, and gives its path. */
export function createRunFolder(
  stateDir: string,
  run: Omit<RunSetup, "format" | "createdAt" | "nonce">,
): string {
  const { runId, team } = run;
  checkRunId(runId);
  const setup: RunSetup = {
    format: FORMAT,
    createdAt: new Date().toISOString(),
    nonce: randomBytes(16).toString("hex"),
    ...run,
  };
  let draft: string | undefined;
  try {
    // A folder that existed already may hold the user's own files. In that case only `runs` is hidden from git.
    const ours =
      mkdirSync(stateDir, { recursive: true, mode: 0o700 }) !== undefined ||
      stateDir.endsWith(`/${FOLDER_NAME}`);
    mkdirSync(join(stateDir, "runs"), { recursive: true, mode: 0o700 });
    const ignore = join(stateDir, ours ? "" : "runs", ".gitignore");
    if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
    draft = mkdtempSync(join(stateDir, "runs", ".new-"));
    writeWhole(setupFile(draft), `${JSON.stringify(setup)}\n`, { fsync: true });
    appendEvents({ runDir: draft, runId }, [
      runEvent("run.started", { name: team.name, tasks: team.tasks.length }),
    ]);
    renameSync(draft, runFolder(stateDir, runId));
    return realpathSync(runFolder(stateDir, runId));
  } catch (error) {
    if (draft) rmSync(draft, { recursive: true, force: true });
    if (draft && ["ENOTEMPTY", "EEXIST"].includes(codeOf(error) ?? "")) {
      const remedy = `Choose another id, or carry that run on with: ${commandFor({ runId, runDir: runFolder(stateDir, runId) }, "resume")}`;
      throw usageError("run_exists", `There is already a run ${runId}.`, remedy);
    }
    const cause = error instanceof PanewardError ? error.cause : error;
    const remedy = "Make room or grant access there, or choose another folder with --state-dir.";
    throw usageError("state_unwritable", `Cannot store the run in ${stateDir}: ${messageOf(cause)}.`, remedy);
  }
}
