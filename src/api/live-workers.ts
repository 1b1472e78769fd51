import type { Attempt } from "../core/state.js";
import { markerOf } from "../journal/setup.js";
import type { RunStore } from "../journal/store.js";
import { systemTable } from "../os/identity.js";
import { ProcessTree } from "../os/tree.js";
import { isSurfaceServer } from "../surface/servers.js";

/** An attempt's processes, as seen by someone who did not start them. */
export function treeOf({ socketFolder }: RunStore, attempt: Attempt): ProcessTree {
  const roots = { marker: markerOf(socketFolder, attempt), leader: attempt.process };
  return new ProcessTree(systemTable(), { ...roots, trust: "stale" }, isSurfaceServer);
}

/** The attempts whose end is not on record. */
export function openAttempts({ state }: RunStore): Attempt[] {
  return [...state.index.active]
    .flatMap(({ attempts }) => attempts.at(-1) ?? [])
    .filter(({ endedAtMs }) => endedAtMs === null);
}
