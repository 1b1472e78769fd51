import type { Environment } from "../core/team.js";
import { MARKERS_VARIABLE } from "../core/worker-variables.js";
import { libc } from "./libc.js";
import { IS_LINUX } from "./platform.js";

// A process tree is known by a marker, which its processes carry in two ways. One is a variable. A program can
// drop or hide that, as ssh-agent does. So on Linux the marker is also written, as a number, into the limit on
// file locks. Linux does not enforce that limit, every descendant inherits it, and anyone may read it.

const RLIMIT_LOCKS = 10;
const PART_BITS = 16n;

const getrlimit = libc<[number, BigUint64Array]>("int getrlimit(int resource, void *limit)");
const setrlimit = libc<[number, BigUint64Array]>("int setrlimit(int resource, void *limit)");

/** The marker of a tree within another tree. The outer tree owns the inner tree's processes too. */
export function partOf(marker: string, part: number): string {
  return `${marker}.${part}.`;
}

export function isPart(marker: string): boolean {
  return marker.endsWith(".");
}

function numberOf(marker: string): bigint {
  const [whole = "", part] = marker.split(".");
  const low = part === undefined ? 0n : (BigInt(part) % (2n ** PART_BITS - 1n)) + 1n;
  return (BigInt(`0x1${whole.slice(-11)}`) << PART_BITS) | low;
}

/** Whether a process with this limit belongs to the marker's tree. */
export function isMarkOf(marker: string, limit: bigint): boolean {
  return isPart(marker) ? limit === numberOf(marker) : limit >> PART_BITS === numberOf(marker) >> PART_BITS;
}

export function withMarker(env: Environment, marker: string): Environment {
  return { ...env, [MARKERS_VARIABLE]: [env[MARKERS_VARIABLE], marker].filter(Boolean).join(" ") };
}

/** The marker of the innermost tree that this environment belongs to, ignoring markers made by `partOf`. */
export function markerIn(env: Environment): string | undefined {
  return env[MARKERS_VARIABLE]?.split(" ").findLast((marker) => !isPart(marker));
}

/** Marks the processes that `start` starts. If a hard limit on locks prevents that, only the variable marks them. */
export function whileMarking<T>(marker: string | null, start: () => T): T {
  const own = new BigUint64Array(2);
  if (marker === null || !IS_LINUX || getrlimit(RLIMIT_LOCKS, own) !== 0) return start();
  setrlimit(RLIMIT_LOCKS, own.with(0, numberOf(marker)));
  try {
    return start();
  } finally {
    setrlimit(RLIMIT_LOCKS, own);
  }
}
