import { setTimeout as pause } from "node:timers/promises";
import { lockHolder } from "../journal/lock.js";
import type { RunStore } from "../journal/store.js";
import { dial } from "../wire/messages.js";
import { brokerSocket, keeperSocket } from "../wire/socket-folder.js";

const SOCKETS = { runner: brokerSocket, keeper: keeperSocket };

/**
 * Settles once none of the run's named processes is alive. A connection is held open to each process in turn, and its
 * closing shows that the process has ended.
 */
export async function untilGone(
  store: RunStore,
  names: ("runner" | "keeper")[],
  signal?: AbortSignal,
): Promise<void> {
  while (!signal?.aborted) {
    const name = names.find((candidate) => lockHolder(store.runDir, candidate));
    if (!name) return;
    const socket = await dial(SOCKETS[name](store.socketFolder)).catch(() => null);
    const hangUp = (): void => void socket?.destroy();
    if (signal?.aborted) hangUp();
    signal?.addEventListener("abort", hangUp);
    // A process that holds its lock but has no socket is just starting or just ending.
    await (socket ? new Promise((resolve) => socket.resume().once("close", resolve)) : pause(10));
    signal?.removeEventListener("abort", hangUp);
  }
}

/** A signal that aborts once the run has neither a runner nor a keeper, or when `outer` aborts. */
export function whileAlive(
  store: RunStore,
  outer: AbortSignal | undefined,
): { signal: AbortSignal; stop: () => void } {
  const abort = new AbortController();
  const stop = (): void => {
    abort.abort();
    outer?.removeEventListener("abort", stop);
  };
  if (outer?.aborted) stop();
  else outer?.addEventListener("abort", stop);
  untilGone(store, ["runner", "keeper"], abort.signal).then(stop, stop);
  return { signal: abort.signal, stop };
}
