import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../core/errors.js";
import type { Environment } from "../core/team.js";
import { acquireLock } from "../journal/lock.js";
import type { RunStore } from "../journal/store.js";
import { systemTable } from "../os/identity.js";
import { removeTree } from "../os/remove-tree.js";
import { mendLandings, sweepWorktrees } from "../workspace/removal.js";
import {
  halfRuns,
  REMOVING_PREFIX,
  type SurveyedRun,
  staleSocketFolder,
  stateFoldersIn,
  surveyRuns,
} from "./survey.js";

export interface GcOptions {
  olderThanMs: number;
  /** How many of a state folder's latest runs stay, whatever their age. */
  keep: number;
  dryRun: boolean;
  env: Environment;
}

export interface GcItem {
  kind: "run" | "worktree" | "socket-folder" | "half-run";
  path: string;
  runId: string | null;
  branch?: string | null;
}

export interface GcReport {
  removed: GcItem[];
  /**
   * Items that are old enough to remove but must stay. Recent runs are not listed. `failed` means that a removal went
   * wrong.
   */
  kept: (GcItem & { reason: string; failed?: true })[];
}

const REASONS = {
  live: "it is live",
  interrupted: "it is interrupted; resume or cancel it",
  ended: "a run that has not ended follows it up",
  unreadable: "it cannot be read",
};

class Collector {
  readonly report: GcReport = { removed: [], kept: [] };
  readonly #options: GcOptions;
  readonly #table = systemTable();
  /** The live workers of all runs. With `keepChildren`, a worker's processes can outlive their run. */
  readonly #workers = this.#table.all().filter(({ pid }) => this.#table.carries(pid, "PANEWARD_SOCKET="));

  constructor(options: GcOptions) {
    this.#options = options;
  }

  #remove(item: GcItem, path = item.path): void {
    try {
      if (!this.#options.dryRun) {
        if (path !== item.path) renameSync(item.path, path);
        removeTree(path);
      }
      this.report.removed.push(item);
    } catch (error) {
      this.report.kept.push({ ...item, reason: messageOf(error), failed: true });
    }
  }

  async collect(stateDir: string): Promise<void> {
    const { keep, olderThanMs } = this.#options;
    const nowMs = Date.now();
    for (const path of halfRuns(stateDir, nowMs)) this.#remove({ kind: "half-run", path, runId: null });
    let place = 0;
    // The latest runs come first, so each run is seen before the runs that it follows up.
    const followed = new Set<string | null | undefined>();
    for (const run of surveyRuns(stateDir)) {
      const { state, setup } = run.store ?? {};
      const sinceMs = state?.finished?.atMs ?? (setup ? Date.parse(setup.createdAt) : 0);
      const isOld = place++ >= keep && nowMs - sinceMs >= olderThanMs;
      const item: GcItem = { kind: "run", path: run.runDir, runId: run.runId };
      const isNeeded = run.standing !== "ended" || followed.has(run.runId);
      if (isNeeded) for (const { followUp } of setup?.team.tasks ?? []) followed.add(followUp?.runId);
      for (const { attempts } of (isNeeded && state?.tasks.values()) || [])
        followed.add(attempts[0]?.reusedFrom);
      const reason = isNeeded
        ? REASONS[run.standing]
        : await this.#collectEnded(run, run.store, isOld ? item : null).catch(messageOf);
      if (isOld && reason) this.report.kept.push({ ...item, reason });
    }
  }

  /**
   * Removes an ended run's spent sockets and worktrees. With `old`, it also removes the run's folder. Returns the
   * reason if the run has to stay.
   */
  async #collectEnded(run: SurveyedRun, store: RunStore, old: GcItem | null): Promise<string | null> {
    const { runId, runDir } = run;
    const sockets = staleSocketFolder(run);
    // A recent run that did not succeed keeps its worktrees and branches, because a retry starts from them.
    const sweeps =
      old !== null ||
      (store.state.finished?.status === "succeeded" &&
        [...store.state.tasks.values()].some(({ plan }) => plan.worktree));
    if (!sockets && !sweeps) return null;
    if (sweeps && !this.#options.dryRun) await mendLandings(store, this.#options.env);
    const survivor = this.#workers.find(({ pid }) => this.#table.carries(pid, store.socketFolder));
    if (survivor) return `its process ${survivor.pid} is still running`;

    // The lock keeps a retry from starting in what is being removed.
    const lock = this.#options.dryRun ? null : acquireLock(runDir, "runner");
    if (lock && "holder" in lock) return REASONS.live;
    try {
      store.sync();
      if (!store.state.finished) return REASONS.interrupted;
      if (sockets) this.#remove({ kind: "socket-folder", path: sockets, runId });
      const verdicts = sweeps ? await sweepWorktrees(store, this.#options) : [];
      for (const { keptFor, ...worktree } of verdicts) {
        const item: GcItem = { kind: "worktree", runId, ...worktree };
        if (keptFor === null) this.report.removed.push(item);
        else this.report.kept.push({ ...item, reason: keptFor });
      }
      if (verdicts.some(({ keptFor }) => keptFor !== null)) return "a worktree of it is kept";
      if (old) this.#remove(old, join(dirname(runDir), `${REMOVING_PREFIX}${runId}-${process.pid}`));
      return null;
    } finally {
      if (existsSync(runDir)) lock?.release();
    }
  }
}

/** Removes a state folder's old runs, spent worktrees and provable leftovers. */
export async function collectGarbage(stateDir: string, options: GcOptions): Promise<GcReport> {
  const collector = new Collector(options);
  for (const folder of stateFoldersIn(stateDir)) await collector.collect(folder);
  return collector.report;
}
