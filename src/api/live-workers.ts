import { remainsOf } from "../core/stage.js";
import type { Attempt } from "../core/state.js";
import { markerOf } from "../journal/setup.js";
import type { RunStore } from "../journal/store.js";
import { systemTable } from "../os/identity.js";
import { ProcessTree } from "../os/tree.js";
import { isSurfaceServer } from "../surface/servers.js";

/** The process trees of an attempt's worker and running steps, for use by a process that did not start them. */
export function treesOf({ socketFolder }: RunStore, attempt: Attempt): ProcessTree[] {
  const key = { taskId: attempt.taskId, attempt: attempt.attempt };
  const steps = attempt.steps.flatMap(({ stage, ...step }) =>
    stage.is === "running" ? { key: { ...key, ...step }, leader: stage.process } : [],
  );
  return [...steps, { key, leader: attempt.process }].map(
    (roots) =>
      new ProcessTree(
        systemTable(),
        {
          marker: markerOf(socketFolder, roots.key),
          leader: roots.leader,
          trust: "stale",
        },
        isSurfaceServer,
      ),
  );
}

/** The attempts whose end is not on record. */
export function openAttempts({ state }: RunStore): Attempt[] {
  return [...state.index.active]
    .flatMap(({ attempts }) => attempts.at(-1) ?? [])
    .filter((attempt) => !remainsOf(attempt) || attempt.steps.some(({ stage }) => stage.is === "running"));
}
