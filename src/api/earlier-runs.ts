import { realpathSync } from "node:fs";
import { PanewardError, refusal } from "../core/errors.js";
import { commandFor } from "../core/quote.js";
import type { Attempt } from "../core/state.js";
import { isOver } from "../core/steps/job.js";
import type { Team } from "../core/team.js";
import { hasPlainlyEnded } from "../journal/live-runs.js";
import { lockHolder } from "../journal/lock.js";
import { runFolder, runIdsIn } from "../journal/state-folder.js";
import { RunStore } from "../journal/store.js";
import { openAttempts, treesOf } from "./live-workers.js";

const MOST_NAMED = 5;

function openInterrupted(runDir: string): RunStore | null {
  try {
    return hasPlainlyEnded(runDir) || lockHolder(runDir, "runner")
      ? null
      : new RunStore(realpathSync(runDir));
  } catch (error) {
    // A run that cannot be read must not keep every new one from starting.
    if (error instanceof PanewardError) return null;
    throw error;
  }
}

function isAtWork(store: RunStore, attempt: Attempt): boolean {
  const { job } = attempt;
  return job
    ? job.request !== null && !job.ruledOut && !isOver(job.state)
    : treesOf(store, attempt).some((tree) => tree.members().length > 0);
}

/** Refuses to start a team whose tasks are still at work in a run that has lost its runner. */
export function requireNoSurvivors(team: Team, stateDir: string): void {
  for (const store of runIdsIn(stateDir).flatMap((id) => openInterrupted(runFolder(stateDir, id)) ?? [])) {
    const { baseDir, name, tasks } = store.setup.team;
    const ids = new Set(tasks.map(({ id }) => id));
    if (baseDir !== team.baseDir || name !== team.name || !team.tasks.some(({ id }) => ids.has(id))) continue;
    const live = openAttempts(store)
      .filter((attempt) => isAtWork(store, attempt))
      .map(({ taskId }) => taskId);
    if (live.length === 0) continue;
    const named = `${live.slice(0, MOST_NAMED).join(", ")}${live.length > MOST_NAMED ? ", …" : ""}`;
    throw refusal(
      "run_interrupted",
      `Run ${store.runId} of this team has lost its runner, and its tasks are still at work: ${named}.`,
      `Carry it on with: ${commandFor(store, "resume")}; or stop it with: ${commandFor(store, "cancel")}; or start a second run beside it with --anyway.`,
    );
  }
}
