import { uptime } from "node:os";
import { libc } from "./libc.js";
import { IS_LINUX } from "./platform.js";

const CLOCK_UPTIME_RAW = 8;
/** A smaller difference comes from the system correcting its clock, or from the coarseness of its uptime. */
const SMALLEST_JUMP_MS = 2000;

const darwinClock = libc<[number], number | bigint>("uint64_t clock_gettime_nsec_np(int clock)");

/** A clock that stands still while the machine sleeps. Node's own does so on Linux, and not on macOS. */
export function awakeMs(): number {
  return IS_LINUX ? performance.now() : Number(darwinClock(CLOCK_UPTIME_RAW)) / 1e6;
}

/**
 * Returns a function that tells how far the wall clock has jumped since its last call. Sleep does not count as a jump.
 */
export function watchWallClock(): () => number {
  const bootedAtMs = (): number => Date.now() - uptime() * 1000;
  let knownMs = bootedAtMs();
  const leadMs = (): number => Date.now() - performance.now();
  let knownLeadMs = leadMs();
  return () => {
    // The uptime takes system calls, and is needed only once the wall clock has left Node's own.
    const seenLeadMs = leadMs();
    if (IS_LINUX && Math.abs(seenLeadMs - knownLeadMs) < SMALLEST_JUMP_MS / 10) return 0;
    // Two readings, since this process may be stopped between the two clocks of one.
    const [first, second] = [bootedAtMs() - knownMs, bootedAtMs() - knownMs];
    if (Math.abs(first - second) > SMALLEST_JUMP_MS / 2) return 0;
    knownMs += second;
    knownLeadMs = seenLeadMs;
    return Math.abs(second) < SMALLEST_JUMP_MS ? 0 : Math.round(second);
  };
}
