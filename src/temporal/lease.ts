import { pause } from "../jobs/patience.js";
import { after, withDeadline } from "../os/timer.js";

const SHORTEST_BEAT_MS = 500;
const LONGEST_BEAT_MS = 5000;

/** The share of the allowed silence after which a machine gives up. The rest is for ending the worker. */
const PATIENT_SHARE = 2 / 3;

export interface Lease {
  silenceMs: number;
  beat(): void;
  /** Returns a value that identifies the last heartbeat that the server has received. */
  lastHeard(): Promise<string | null>;
  onLost(): void;
}

/**
 * Sends heartbeats until `done` aborts. The SDK does not tell whether one arrived, so the server is asked,
 * and `onLost` is called before the server itself would give the task up.
 */
export async function holdLease(
  { silenceMs, beat, lastHeard, onLost }: Lease,
  done: AbortSignal,
): Promise<void> {
  const patienceMs = silenceMs * PATIENT_SHARE;
  const checkMs = silenceMs / 6;
  const startedAtMs = Date.now();
  let disarm = after(patienceMs, onLost);

  async function send(): Promise<void> {
    while (!done.aborted) {
      beat();
      const byAge = Math.max(SHORTEST_BEAT_MS, (Date.now() - startedAtMs) / 10);
      await pause(Math.min(byAge, LONGEST_BEAT_MS, checkMs), done);
    }
  }

  async function confirm(): Promise<void> {
    for (let known: string | null = null; !done.aborted; ) {
      await pause(checkMs, done);
      const askedAtMs = performance.now();
      const mark = await withDeadline("Temporal", patienceMs, lastHeard, done).catch(() => null);
      if (mark === null || mark === known) continue;
      known = mark;
      disarm();
      // The server has been counting while its reply was on the way.
      disarm = after(patienceMs - (performance.now() - askedAtMs), onLost);
    }
  }

  await Promise.all([send().catch(onLost), confirm()]);
  disarm();
}
