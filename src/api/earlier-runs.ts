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

/** Returns null for a run that cannot be read, so that a damaged run does not keep new runs from starting. */
export function ifReadable(open: () => RunStore | null): RunStore | null {
  try {
    return open();
  } catch (error) {
    if (error instanceof PanewardError) return null;
    throw error;
  }
}

function openInterrupted(runDir: string): RunStore | null {
  return ifReadable(() =>
    hasPlainlyEnded(runDir) || lockHolder(runDir, "runner") ? null : new RunStore(realpathSync(runDir)),
  );
}

export function isSameTeam({ baseDir, name, tasks }: Team, other: Team): boolean {
  const ids = new Set(tasks.map(({ id }) => id));
  return baseDir === other.baseDir && name === other.name && other.tasks.some(({ id }) => ids.has(id));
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
    if (!isSameTeam(store.setup.team, team)) continue;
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
